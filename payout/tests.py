from collections.abc import Iterator
from typing import Any

from otree.api import Bot, Submission, expect

from design import pay
from design.outcome import Outcome
from lab.api import visiting
from payout import Survey


class PlayerBot(Bot):
    def play_round(self) -> Iterator[Any]:
        with visiting(self.player) as (live, subject):
            answers = {question.name: question.example for question in live.design.survey}
        if Survey.is_displayed(self.player):
            yield Submission(Survey, answers, check_html=False)
        expect(subject.outcome, "in", (Outcome.COMPLETED, Outcome.NO_PARTNER))
        expect(
            self.participant.payoff_in_real_world_currency(),
            pay.total(subject.earnings(live.design)),
        )
