import random
from collections.abc import Iterator
from typing import Any

from otree.api import Bot, SubmissionMustFail, expect

from . import Invest, Result


class PlayerBot(Bot):
    def play_round(self) -> Iterator[Any]:
        most = self.session.config["endowment"]
        yield SubmissionMustFail(Invest, {"stake": most + 1})
        yield Invest, {"stake": random.randint(0, most)}
        expect("This round pays you", "in", self.html)
        yield Result
