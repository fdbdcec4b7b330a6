"""Money and points, a live page, an ExtraModel, a timeout, a shared module and a skipped app."""

import asyncio

import prices
from otree.api import (
    BaseConstants,
    BaseGroup,
    BasePlayer,
    BaseSubsession,
    ExtraModel,
    Page,
    cu,
    models,
)


class C(BaseConstants):
    # One of our own apps has this address too.
    NAME_IN_URL = "end"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    calls = models.IntegerField(initial=0)


class Player(BasePlayer):
    boxes = models.IntegerField(initial=0)
    wish = models.IntegerField()
    late = models.BooleanField()
    who = models.StringField()


class Box(ExtraModel):
    player = models.Link(Player)
    number = models.IntegerField()


def custom_export(players):
    yield ["person", "box"]
    for player in players:
        yield from ([player.id_in_subsession, box.number] for box in Box.filter(player=player))


class Said(Page):
    template_name = "Said.html"


class Boxes(Said):
    @staticmethod
    def vars_for_template(player):
        player.who = player.participant.label
        return {"said": f"A box pays {cu(prices.BOX)}, in {player.session.config['trials'][1]}."}

    @staticmethod
    def live_method(player, number):
        Box.create(player=player, number=number)
        player.boxes += 1
        player.payoff = player.boxes * cu(prices.BOX)
        return {player.id_in_group: str(player.payoff)}


class Call(Said):
    @staticmethod
    def vars_for_template(player):
        return {"said": "Call."}

    @staticmethod
    async def live_method(player, message):
        player.group.calls += 1
        await asyncio.sleep(0.2)
        yield {player.id_in_group: message}


class Wish(Said):
    form_model = "player"
    form_fields = ["wish"]

    @staticmethod
    def get_timeout_seconds(player):
        return player.session.config["seconds"]

    @staticmethod
    def vars_for_template(player):
        money = player.payoff.to_real_world_currency(player.session)
        return {"said": f"So far {player.payoff}, or {money}."}

    @staticmethod
    def before_next_page(player, timeout_happened):
        player.late = timeout_happened

    @staticmethod
    def app_after_this_page(player, upcoming_apps):
        return "pairs" if player.late and "pairs" in upcoming_apps else None


page_sequence = [Boxes, Call, Wish]
