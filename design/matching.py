"""Who gets which treatment, and who meets whom in which seat."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from design.design import Design
from design.treatment import Treatment

Seating = tuple[int | None, ...]
"""One game's players in the order of play: members of the matching group, or None for computers."""


def assign(design: Design, arrival: int, seed: str) -> Treatment:
    """The first treatment of the person who consents `arrival`-th, from 0, in permuted blocks.

    A block holds one matching group of each treatment. Online its people are shuffled one by one.
    In the lab its groups are shuffled whole, so that few are left over when people stay away.
    """
    runs = [[first] * design.group_size(first) for first in design.first_treatments]
    block, place = divmod(arrival, design.block_size)
    chance = Random(f"{seed}/block/{block}")
    chance.shuffle(runs)
    if design.order == "random":
        runs = chance.choices(runs, k=len(runs))
    people = [treatment for run in runs for treatment in run]
    if design.online:
        chance.shuffle(people)
    return people[place]


def sequence_for(
    design: Design, first: Treatment, earlier: Sequence[Sequence[Treatment]], chance: Random
) -> tuple[Treatment, ...]:
    """All the parts of a new matching group, given its first and those of the `earlier` groups.

    The rest is drawn only now, so that people wait just for others with the same first part.
    """
    possible = [sequence for sequence in design.sequences if sequence[0] is first]
    if design.order == "counterbalanced":
        given = Counter(map(_labels, earlier))
        fewest = min(given[_labels(sequence)] for sequence in possible)
        possible = [sequence for sequence in possible if given[_labels(sequence)] == fewest]
    return chance.choice(possible) if len(possible) > 1 else possible[0]


def _labels(sequence: Sequence[Treatment]) -> tuple[str, ...]:
    return tuple(treatment.label for treatment in sequence)


def schedule(treatment: Treatment, members: int, chance: Random) -> list[list[Seating]]:
    """For each game in turn, the tables of a matching group of `members` people.

    The group is split at random into as many classes as a game has seats, and each table takes one
    person from each class. The classes move up a seat after every game, so everyone moves first
    equally often. Random partners are drawn anew for each game from the other classes.
    Computers take the seats that the people do not fill.
    """
    seats, people = treatment.game.seats, treatment.people_per_game
    order = [*chance.sample(range(members), members), *[None] * (-members % people)]
    classes = [order[k::people] for k in range(people)]
    classes += [[None] * (len(order) // people) for _ in range(seats - people)]
    first = chance.randrange(seats)
    if treatment.game.finisher:
        return [list(zip(*classes, strict=True))] * treatment.games
    rounds = []
    for game in range(treatment.games):
        if treatment.partners == "random":
            for group in classes:
                chance.shuffle(group)
        shift = (first + game) % seats
        rounds.append(list(zip(*classes[shift:], *classes[:shift], strict=True)))
    return rounds


def starts(treatment: Treatment, chance: Random) -> list[Any]:
    """For each game in turn, its assigned start, or None.

    Seats move up after every game. So the starts are dealt first to the games of one seating, then
    to those of the next, and a start that recurs is met from another seat.
    """
    listed, games = treatment.game.assigned_starts, treatment.games
    if not listed:
        return [None] * games
    listed, slots = chance.sample(listed, len(listed)), chance.sample(range(games), games)
    slots.sort(key=lambda game: game % treatment.game.seats)
    return [listed[slots.index(game) % len(listed)] for game in range(games)]
