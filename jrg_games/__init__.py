"""Plays the games that have no oTree app of their own, such as a study's."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from lab.api import GamePage

doc = __doc__


class C(BaseConstants):
    NAME_IN_URL = "games"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


class Play(GamePage):
    pass


page_sequence = [Play]
