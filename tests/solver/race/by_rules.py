"""A small race as a Markov chain that is built from the rules alone, by trying every die."""

from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from solver.race.rules import HOLD, ROLL, option_in


def outcomes(race, state, move):
    """The states that a move can lead to, each with its chance."""
    (seat,), faces = race.movers(state), race.faces(state, move)
    dice, chances = race.dice_needed(state, move), defaultdict(float)
    for thrown in product(faces, repeat=dice):
        chances[race.apply(state, seat, move, thrown)._replace(turn=1)] += len(faces) ** -dice
    return chances


class Chain:
    """Every state that play can reach. A choice is a state with one of its legal moves."""

    def __init__(self, race):
        self.race, self.states, self.choices = race, [race.start()], []
        numbers, entries = {race.start(): 0}, []
        for state in self.states:
            for move in (m for seat in race.movers(state) for m in race.legal_moves(state, seat)):
                for after, chance in outcomes(race, state, move).items():
                    if after not in numbers:
                        numbers[after] = len(self.states)
                        self.states.append(after)
                    entries.append((chance, len(self.choices), numbers[after]))
                self.choices.append((state, move))
        chances, *where = zip(*entries, strict=True)
        self.leads_to = csr_array((chances, where), (len(self.choices), len(self.states)))
        self.made_in = np.array([numbers[state] for state, _ in self.choices])

    def values(self, profile, seat, *, respond=False):
        """This seat's chance in each state, playing its strategy or a best response."""
        policy = cache(lambda mover, scores: profile[mover](np.array([scores]))[0])
        played = np.array([_chance(policy, *choice) for choice in self.choices])
        own = np.array([respond and state.mover == seat for state, _ in self.choices])
        won = np.array([self.race.winners(state) == (seat,) for state in self.states], float)
        values, before = won, -won
        while np.abs(values - before).max() > 1e-15:
            before, worth = values, self.leads_to @ values
            values = won + np.bincount(self.made_in, played * worth * ~own, len(won))
            np.maximum.at(values, self.made_in[own], worth[own])
        return values

    def minimax(self):
        """The first of two players' chance in each state, by value iteration."""
        first = np.array([state.mover == 0 for state in self.states])
        over = np.array([not self.race.movers(state) for state in self.states])
        won = np.array([self.race.winners(state) == (0,) for state in self.states], float)
        sign, values, before = np.where(first, 1, -1), won, -won
        while np.abs(values - before).max() > 1e-15:
            before, best = values, np.full(len(won), -np.inf)
            np.maximum.at(best, self.made_in, sign[self.made_in] * (self.leads_to @ values))
            values = np.where(over, won, sign * best)
        return values


def _chance(policy, state, move):
    if state.plan:
        return 1
    chances = policy(state.mover, state.from_mover)
    if move not in (ROLL, HOLD):
        return chances[option_in(move) - 1]
    hold = chances[state.turn_total] if state.turn_total else 0
    return hold if move == HOLD else 1 - hold
