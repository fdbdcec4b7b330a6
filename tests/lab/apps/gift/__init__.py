"""Pays those who see it. It has no button, as the last page of many apps has none."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page


class C(BaseConstants):
    NAME_IN_URL = "gift"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


class Gift(Page):
    @staticmethod
    def vars_for_template(player):
        player.payoff = 1200
        return {"picture": player.session.config.get("picture", "")}


class Gate(Page):
    """It has no button either, so that everyone waits for the experimenter."""

    template_name = "gift/Gift.html"

    @staticmethod
    def is_displayed(player):
        return player.session.config.get("gate", False)

    @staticmethod
    def vars_for_template(player):
        return {"picture": ""}


class Unseen(Page):
    """So the gift is the last page shown, though not the last in the list."""

    @staticmethod
    def is_displayed(player):
        return False


page_sequence = [Gate, Gift, Unseen]
