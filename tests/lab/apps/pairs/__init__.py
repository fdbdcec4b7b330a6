"""Groups by arrival, both other kinds of wait page, and the total with the fee."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, WaitPage, models


class C(BaseConstants):
    NAME_IN_URL = "pairs"
    PLAYERS_PER_GROUP = 2
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    offered = models.CurrencyField()


class Group(BaseGroup):
    pot = models.CurrencyField()


class Player(BasePlayer):
    offer = models.CurrencyField()


class Meet(WaitPage):
    group_by_arrival_time = True


class Offer(Page):
    template_name = "Said.html"
    form_model = "player"
    form_fields = ["offer"]

    @staticmethod
    def vars_for_template(player):
        return {"said": f"You have {len(player.get_others_in_group())} partner."}


class Pool(WaitPage):
    @staticmethod
    def after_all_players_arrive(group):
        group.pot = sum(player.offer for player in group.get_players())
        for player in group.get_players():
            player.payoff = group.pot * 2 / 3 - player.offer


class Everyone(WaitPage):
    wait_for_all_groups = True

    @staticmethod
    def after_all_players_arrive(subsession):
        subsession.offered = sum(player.offer for player in subsession.get_players())


class Total(Page):
    template_name = "Said.html"

    @staticmethod
    def vars_for_template(player):
        fee, person = player.session.config["participation_fee"], player.participant
        total = person.payoff_plus_participation_fee()
        return {"said": f"{player.subsession.offered}; {person.payoff} and {fee} make {total}"}


page_sequence = [Meet, Offer, Pool, Everyone, Total]
