"""The pages that the apps build on. Which one a person sees follows from the record."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from starlette.responses import RedirectResponse, Response

from lab import platforms
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.texts import to_html
from lab.web import entry, notices, own_apps
from lab.web import otree_internals as otree
from lab.web.escaping import escaped
from lab.web.runtime import hall


@contextmanager
def visiting(player: Any) -> Iterator[tuple[LiveSession, Subject]]:
    """The player's session and self. What the block records is stored when it ends."""
    session, participant = player.session.code, player.participant.code
    with hall().stored():
        live = hall().session(session)
        yield live, live.state.subjects[participant]


class SubjectPage(otree.GuardedPage):
    """Its template gets the subject's texts as `t`, and whatever `show` returns."""

    stages: tuple[Stage, ...] = ()

    @classmethod
    def is_due(cls, live: LiveSession, subject: Subject) -> bool:
        return subject.stage in cls.stages

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        """The template's variables, which must be escaped."""
        return {}

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        """Acts on the posted form. The page is left once it is no longer due."""

    @classmethod
    def is_displayed(cls, player: Any) -> bool:
        with visiting(player) as (live, subject):
            return cls.is_due(live, subject)

    @classmethod
    def shown_as(cls, live: LiveSession, subject: Subject) -> "type[SubjectPage]":
        """The page whose template, `show` and `take` apply to this person now."""
        return cls

    @classmethod
    def vars_for_template(cls, player: Any) -> dict[str, Any]:
        with visiting(player) as (live, subject):
            page, texts = cls.shown_as(live, subject), live.state.texts_for(subject)
            words = {name: section for name, section in texts.items() if name != "quiz"}
            shared = {"t": escaped(words), "instructions": to_html(texts["instructions"])}
            naming = {"page_name": page.__name__, "template_name": page.template_name}
            return shared | naming | page.show(live, subject)

    @classmethod
    def submit(cls, player: Any, form: Mapping[str, str]) -> bool:
        with visiting(player) as (live, subject):
            cls.shown_as(live, subject).take(live, subject, form)
            return not cls.is_due(live, subject)

    @classmethod
    def intercept(cls, player: Any) -> Response | None:
        """Admits a person who came by one of oTree's own links."""
        participant = player.participant
        own_apps.record_results(participant)
        code, label = participant.code, participant.label or ""
        live = hall().session(player.session.code)
        with hall().stored():
            if code in live.state.subjects:
                return None
            if elsewhere := _belongs_elsewhere(live, label):
                otree.free_slot(participant)
                return RedirectResponse(elsewhere, 302)
            if live.state.closed:
                # The place stays theirs, in case the door opens again.
                return notices.notice("full", 200, live.state.texts_for(None))
            entry.admit(live, code, label, "", otree.is_bot(participant))
        return None


def _belongs_elsewhere(live: LiveSession, label: str) -> str | None:
    """Where to send someone whose platform id is not valid, or has a place already."""
    if not (live.design.online and label):
        return None
    if not platforms.is_id(label):
        return f"/enter/{live.state.entry}"
    earlier = entry.earlier_participation(live, label)
    return otree.start_url(earlier[1]) if earlier else None
