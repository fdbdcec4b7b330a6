from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models
from otree.database import db


class C(BaseConstants):
    NAME_IN_URL = "plain"
    PLAYERS_PER_GROUP = 2
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    moves = models.IntegerField(initial=0)


class Player(BasePlayer):
    pass


class Play(Page):
    @staticmethod
    def live_method(player: Player, move: str) -> dict[int, int]:
        player.group.moves += 1
        moves = player.group.moves
        db.commit()
        return {0: moves}


page_sequence = [Play]
