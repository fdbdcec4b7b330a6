"""Before any game: consent, instructions, a quiz and unpaid practice."""

from collections.abc import Mapping
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from lab.api import SubjectPage
from lab.live import admission
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.texts import to_html
from lab.web import part_pages
from lab.web.escaping import escaped
from lab.web.sessions import check_session, monitor_variables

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
    check_session(subsession.session)


def vars_for_admin_report(subsession: Subsession) -> dict[str, Any]:
    return monitor_variables(subsession.session)


class Consent(SubjectPage):
    stages = (Stage.CONSENT,)
    template_name = "lab/Consent.html"

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        words = live.state.texts_for(subject)["consent"]
        words = words if live.state.screens else words | {"screening": ""}
        # These follow any consent text, since a researcher's own may not mention them.
        text = "\n\n".join(words[name] for name in ("text", "credit", "screening"))
        return {"title": escaped(words["title"]), "text": to_html(text)}

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        if form.get("consent") in ("yes", "no"):
            admission.consent(live, subject, form["consent"] == "yes")


class Instructions(part_pages.Instructions):
    pass


class Quiz(part_pages.Quiz):
    pass


class Practice(part_pages.Practice):
    pass


page_sequence = [Consent, Instructions, Quiz, Practice]
