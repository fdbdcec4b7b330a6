"""Before any game: consent, instructions, a quiz and unpaid practice."""

from collections.abc import Mapping
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from lab.api import LivePage, SubjectPage
from lab.live import admission
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.texts import fill, to_html
from lab.web.escaping import escaped
from lab.web.sessions import monitor_variables, open_session

doc = __doc__


class C(BaseConstants):
    NAME_IN_URL = "start"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


def creating_session(subsession: Subsession) -> None:
    open_session(subsession.session)


def vars_for_admin_report(subsession: Subsession) -> dict[str, Any]:
    return monitor_variables(subsession.session)


class Consent(SubjectPage):
    stages = (Stage.CONSENT,)

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        words = live.state.texts_for(subject)["consent"]
        return {"title": escaped(words["title"]), "text": to_html(words["text"])}

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        if form.get("consent") in ("yes", "no"):
            admission.consent(live, subject, form["consent"] == "yes")


class Instructions(SubjectPage):
    stages = (Stage.QUIZ,)

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        return {"title": escaped(live.state.texts_for(subject)["common"]["instructions"])}

    @classmethod
    def submit(cls, player: Player, form: Mapping[str, str]) -> bool:
        return True


class Quiz(SubjectPage):
    stages = (Stage.QUIZ,)

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        texts, tries = live.state.texts_for(subject), len(subject.quiz)
        last = subject.quiz[-1] if tries else {}
        left = fill(texts["quiz_page"]["tries_left"], {"tries": live.design.quiz_tries - tries})
        variables: dict[str, Any] = escaped(
            {
                "title": texts["quiz_page"]["title"],
                "questions": [_asked(n, q, last.get(n)) for n, q in texts["quiz"].items()],
                "tries": tries,
                "tries_left": left if live.design.quiz_tries else "",
            }
        )
        return variables

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        admission.answer_quiz(live, subject, form)


class Practice(LivePage):
    stages = (Stage.PRACTICE,)


def _asked(
    name: str, question: Mapping[str, Any], last: Mapping[str, Any] | None
) -> dict[str, Any]:
    """A question without its answer. A right answer stays filled in; a wrong one is explained."""
    wrong = last is not None and not last["correct"]
    kept = last["answer"] if last and not wrong else ""
    return {
        "field": f"answer_{name}",
        "text": question["text"],
        "kept": kept,
        "choices": [
            {"value": place, "text": text, "kept": place == kept}
            for place, text in enumerate(question["choices"], 1)
        ],
        "wrong": wrong,
        "explanation": question["explanation"] if wrong else "",
    }


page_sequence = [Consent, Instructions, Quiz, Practice]
