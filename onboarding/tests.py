from collections.abc import Iterator
from typing import Any

from otree.api import Bot, Submission, expect

from lab.api import visiting
from lab.quiz import right_answers
from lab.web.bots import play_on
from onboarding import Consent, Instructions, Practice, Quiz


class PlayerBot(Bot):
    def play_round(self) -> Iterator[Any]:
        if Consent.is_displayed(self.player):
            yield Submission(Consent, {"consent": "yes"}, check_html=False)
        if not Instructions.is_displayed(self.player):
            return
        yield Instructions
        with visiting(self.player) as (live, subject):
            texts, tries = live.state.texts_for(subject), 0
        answers = right_answers(texts["quiz"])
        if answers and live.design.quiz_tries != 1:
            yield Quiz, {**dict.fromkeys(answers, -1), "tries": 0}
            expect('class="explanation"', "in", self.html)
            tries = 1
        yield Quiz, {**answers, "tries": tries}
        if Practice.is_displayed(self.player):
            play_on(self.player)
            yield Submission(Practice, check_html=False)
