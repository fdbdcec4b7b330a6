"""Who gets which treatment, and who meets whom in which seat."""

from random import Random

from design.design import Design
from design.treatment import Treatment

Table = tuple[int | None, ...]
"""One game's players in the order of play: members of the matching group, or None for computers."""


def assign(design: Design, arrival: int, seed: str) -> Treatment:
    """The treatment of the person who consents `arrival`-th, counting from 0, in permuted blocks.

    A block holds one matching group of each treatment. Online its people are shuffled one by one.
    In the lab its groups are shuffled whole, so that few are left over when people stay away.
    """
    runs = [[treatment] * treatment.group_size for treatment in design.treatments]
    block, place = divmod(arrival, sum(map(len, runs)))
    chance = Random(f"{seed}/block/{block}")
    chance.shuffle(runs)
    people = [treatment for run in runs for treatment in run]
    if design.online:
        chance.shuffle(people)
    return people[place]


def schedule(treatment: Treatment, members: int, chance: Random) -> list[list[Table]]:
    """For each game in turn, the tables of a matching group of `members` people.

    The group is split at random into as many classes as a game has seats, and each table takes one
    person from each class. The classes move up a seat after every game, so everyone moves first
    equally often. Random partners are drawn anew for each game from the other classes.
    """
    seats, people = treatment.game.rules.players, treatment.people_per_game
    order = chance.sample(range(members), members)
    classes: list[list[int | None]] = [[*order[k::people]] for k in range(people)]
    classes += [[None] * (members // people) for _ in range(seats - people)]
    first = chance.randrange(seats)
    rounds = []
    for game in range(treatment.games):
        if treatment.partners == "random":
            for group in classes:
                chance.shuffle(group)
        shift = (first + game) % seats
        rounds.append(list(zip(*classes[shift:], *classes[:shift], strict=True)))
    return rounds
