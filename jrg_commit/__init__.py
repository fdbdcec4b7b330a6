"""The race to the goal, with a number of dice or a turn total named in advance.

Moves go to jrg's own record, so this app has no fields, and its one page shows every game.

- The rules are in solver/race/rules.py, and the settings in a study's study.toml.
- The board is static/jrg_commit/board.js here, with the lanes of jrg/games/race/static.
- The words are in a study's texts/jrg_commit.toml and texts/race.toml.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from lab.api import GamePage, decision_log

doc = __doc__.partition("\n")[0]


class C(BaseConstants):
    NAME_IN_URL = "dice_race"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


def custom_export(players: Sequence[Player]) -> Iterator[Sequence[Any]]:
    return decision_log(players, __name__)


class Play(GamePage):
    pass


page_sequence = [Play]
