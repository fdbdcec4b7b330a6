"""OpenSpiel's `pig` is the same game, except that a player on the goal must still say stop."""

from random import Random

import pytest

from solver import Race, solve
from solver.race.rules import HOLD, ROLL

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel is not installed: see .ci/run.")

ACTIONS = {ROLL: 0, HOLD: 1}


def start(race):
    settings = {"players": race.players, "winscore": race.goal, "horizon": 10**6}
    return pyspiel.load_game("pig", settings).new_initial_state()


def described(state):
    scores = " ".join(map(str, state.scores))
    return f"Scores: {scores}, Turn total: {state.turn_total}\nCurrent player: {state.mover}\n"


@pytest.mark.parametrize("players", [2, 3, 5])
def test_the_same_dice_give_the_same_game(players):
    race, chance = Race(players, 30), Random(players)
    for _ in range(50):
        ours, theirs = race.start(), start(race)
        while race.movers(ours):
            assert str(theirs) == described(ours)
            assert theirs.legal_actions() == [*ACTIONS.values()]
            move = chance.choice(race.legal_moves(ours, ours.mover))
            faces = [chance.randint(1, 6)] if move == ROLL else []
            ours = race.apply(ours, ours.mover, move, faces)
            for action in (ACTIONS[move], *(face - 1 for face in faces)):
                theirs.apply_action(action)
        assert theirs.legal_actions() == [ACTIONS[HOLD]]
        theirs.apply_action(ACTIONS[HOLD])
        assert theirs.is_terminal()
        assert race.winners(ours) == (theirs.returns().index(1),)


def first_player_values(root):
    """Minimax by value iteration over OpenSpiel's own states, chances and returns."""
    pending, values, options = [root], {}, {}
    while pending:
        state = pending.pop()
        if (name := str(state)) in values:
            continue
        values[name] = (state.returns()[0] + 1) / 2
        if not state.is_terminal():
            moves = [leads_to(state.child(action)) for action in state.legal_actions()]
            pending += [after for move in moves for after, _ in move]
            named = [[(str(after), chance) for after, chance in move] for move in moves]
            options[name] = (min if state.current_player() else max), named
    change = 1
    while change > 1e-13:
        change = 0
        for name, (choose, moves) in options.items():
            value = choose(sum(chance * values[after] for after, chance in move) for move in moves)
            change, values[name] = max(change, abs(value - values[name])), value
    return values


def leads_to(state):
    if not state.is_chance_node():
        return [(state, 1)]
    return [(state.child(face), chance) for face, chance in state.chance_outcomes()]


def test_two_players_values_agree():
    race = Race(2, 14)
    solution, values = solve(race), first_player_values(start(race))
    scores = [0, *range(2, race.goal)]
    for own in scores:
        for rival in scores:
            for total in (total for total in scores if own + total < race.goal):
                state = race.start()._replace(scores=(own, rival), turn_total=total)
                best = max(solution.action_values((own, rival), total).values())
                assert best == pytest.approx(values[described(state)], abs=1e-10)
