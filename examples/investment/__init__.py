"""An investment task, after Gneezy and Potters (1997), as a plain oTree app."""

import random
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, cu, models

doc = __doc__


class C(BaseConstants):
    NAME_IN_URL = "investment"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 2
    CHANCE = 1 / 3
    RETURN = 2.5


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    stake = models.CurrencyField(min=0, label="How much do you invest?")
    won = models.BooleanField()


def creating_session(subsession: Subsession) -> None:
    if subsession.session.config["endowment"] <= 0:
        raise ValueError("The endowment must be above 0.")


def endowment(player: Player) -> Any:
    return cu(player.session.config["endowment"])


def stake_max(player: Player) -> Any:
    return endowment(player)


class Invest(Page):
    form_model = "player"
    form_fields = ["stake"]
    timeout_seconds = 120

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return {"endowment": endowment(player)}

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool) -> None:
        player.won = random.random() < C.CHANCE
        player.payoff = endowment(player) + player.stake * (C.RETURN if player.won else -1)
        # Points divided by a number are still points, which oTree rounds to whole ones.
        stakes = [float(each.stake) / float(endowment(player)) for each in player.in_all_rounds()]
        player.participant.share_invested = sum(stakes) / len(stakes)


class Result(Page):
    pass


page_sequence = [Invest, Result]
