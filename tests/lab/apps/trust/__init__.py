"""A plain oTree app with groups, a wait page, a timeout and a payoff that a partner decides."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, WaitPage, models


class C(BaseConstants):
    NAME_IN_URL = "trust"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pot = models.IntegerField()


class Player(BasePlayer):
    given = models.IntegerField(initial=0)


def creating_session(subsession):
    for player in subsession.get_players():
        player.payoff = 10


class Give(Page):
    form_model = "player"
    form_fields = ["given"]

    @staticmethod
    def get_timeout_seconds(player):
        return player.session.config["seconds"]


class Together(WaitPage):
    @staticmethod
    def after_all_players_arrive(group):
        group.pot = sum(player.given for player in group.get_players())
        for player in group.get_players():
            player.payoff += group.pot * player.session.config["factor"] - player.given
            player.participant.generous = player.given > 0


page_sequence = [Give, Together]
