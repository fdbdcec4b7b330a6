"""The pages that the apps build on. Which one a person sees follows from the record."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from lab.live import admission, entrance, screening
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.study.payments import paid_ids
from lab.texts import to_html
from lab.web import entry, notices, own_apps
from lab.web import otree_internals as otree
from lab.web.pulse import pulse_path
from lab.web.runtime import hall


@contextmanager
def visiting(player: Any) -> Iterator[tuple[LiveSession, Subject]]:
    """The player's session and self. What the block records is stored when it ends."""
    live, participant = (
        hall().session(otree.session_code(player.participant)),
        player.participant.code,
    )
    with hall().stored():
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
            live.last_sign[subject.code] = live.clock.now
            shared = notices.frame(texts, page.__name__, pulse_path(live, subject))
            shared["instructions"] = to_html(live.state.instructions_for(subject))
            return shared | {"template_name": page.template_name} | page.show(live, subject)

    @classmethod
    def submit(cls, player: Any, form: Mapping[str, str]) -> bool:
        with visiting(player) as (live, subject):
            cls.shown_as(live, subject).take(live, subject, form)
            screening.note_form(live, subject, form)
            return not cls.is_due(live, subject)

    @classmethod
    def intercept(cls, player: Any) -> Response | None:
        """Admits a person who came by one of oTree's own links."""
        participant = player.participant
        own_apps.record_results(participant)
        code, label = participant.code, participant.label or ""
        live = hall().session(otree.session_code(player.participant))
        with hall().stored():
            if subject := live.state.subjects.get(code):
                elsewhere = entrance.takes_part_elsewhere(
                    hall(), live, subject, paid_ids(Path.cwd())
                )
                return (
                    notices.notice("again", 200, live.state.texts_for(None)) if elsewhere else None
                )
            if live.design.online and label and entry.needs_checking(live, label):
                otree.free_slot(participant)
                query = urlencode({"participant_label": label})
                return RedirectResponse(f"/enter/{live.state.entry}?{query}", 302)
            if live.state.closed:
                # The place stays theirs, in case the door opens again.
                return notices.refusal(entrance.no_place(live).text, live.state.texts_for(None))
            admission.arrive(
                live, code, label, "", otree.is_bot(participant) or live.state.simulated
            )
        return None
