"""Choosing between two parts at each of a list of prices. One row is drawn, played and paid."""

from collections.abc import Mapping
from decimal import Decimal

from design import pay
from lab.live import stages
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject


def costs(price: Decimal) -> tuple[Decimal, Decimal]:
    """Of the first part on offer and of the second, in a row with this price."""
    return max(-price, pay.ZERO), max(price, pay.ZERO)


def answer(live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
    """Takes the whole list, and after it the word that its result has been read."""
    if subject.stage != Stage.CHOICE:
        return
    if subject.price_list:
        if form.get("read"):
            stages.go_on(live, subject)
        return
    prices = subject.treatment.prices
    given = [form.get(f"row_{row}", "") for row in range(len(prices))]
    if set(given) <= {"0", "1"}:
        answers = list(map(int, given))
        drawn = live.chance(f"price/{subject.number}").randrange(len(prices))
        paid = str(costs(prices[drawn])[answers[drawn]])
        live.record("chose", subject=subject.code, answers=answers, drawn=drawn, paid=paid)
