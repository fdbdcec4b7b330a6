"""The page with the list of prices, and then with the row that was drawn."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from lab.live import price_list
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.texts import fill, money, to_html
from lab.web.escaping import escaped
from lab.web.pages import SubjectPage


class Choice(SubjectPage):
    stages = (Stage.CHOICE,)
    template_name = "lab/Choice.html"

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        made = subject.price_list
        offer = made.offer if made else subject.treatment
        texts, played = live.state.texts[offer.label], [part.label for part in subject.parts]
        words = texts["choice"]

        def option(side: int, cost: Decimal) -> str:
            name = live.state.texts[offer.choose_between[side]]["board"].get("way", words["way"])
            way = fill(name, {"part": played.index(offer.choose_between[side]) + 1})
            price = money(cost, live.design, texts["common"])
            return fill(words["priced" if cost else "free"], {"way": way, "price": price})

        # In the order in which they were tried, so that a counterbalanced design favours neither.
        sides = sorted((0, 1), key=lambda side: played.index(offer.choose_between[side]))
        rows = [
            {
                "number": row,
                "title": fill(words["row"], {"row": row + 1}),
                "options": [
                    {"side": s, "text": option(s, price_list.costs(price)[s])} for s in sides
                ],
            }
            for row, price in enumerate(offer.prices)
        ]
        result = ""
        if made:
            chosen = option(made.answers[made.drawn], made.paid)
            result = fill(words["drawn"], {"row": made.drawn + 1, "chosen": chosen})
        shown: dict[str, Any] = escaped({"title": words["title"], "rows": rows, "result": result})
        return shown | {"text": to_html(words["text"])}

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        price_list.answer(live, subject, form)
