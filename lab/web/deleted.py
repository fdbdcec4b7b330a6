"""Sessions deleted in oTree's admin. The record keeps them, so people keep their pay and code."""

from starlette.responses import Response

from lab.live import lobby
from lab.live.farewell import farewell
from lab.record.subject import Stage
from lab.web import notices
from lab.web import otree_internals as otree
from lab.web.escaping import escaped
from lab.web.runtime import hall


def record_deletion(codes: list[str]) -> None:
    for code in set(codes) & set(hall().register.entries.values()):
        live = hall().session(code)
        with hall().stored():
            live.record("deleted")
            live.record("closed", closed=True)
            for subject in list(live.state.subjects.values()):
                lobby.dismiss(live, subject, "session deleted")


def note_earlier_deletions() -> None:
    """Format 1 did not record them. Nobody is sent away, in case oTree's tables are put back."""
    noted = {event.session for event in hall().store.of_kind("deleted")}
    for code in set(hall().register.entries.values()) - noted - otree.session_codes():
        live = hall().session(code)
        with hall().stored():
            live.record("deleted")


def last_page(path: str) -> Response:
    """For a subject's address that oTree no longer knows."""
    for part in set(path.split("/")) & hall().register.lapsed.keys():
        texts = hall().session(hall().register.lapsed[part]).state.texts_for(None)
        return notices.notice("lapsed", 200, texts)
    code = next((part for part in path.split("/") if part in hall().register.places), None)
    live = hall().session(hall().register.places[code].session) if code else None
    if (
        not (live and code and live.state.deleted)
        or live.state.subjects[code].stage == Stage.CONSENT
    ):
        return notices.notice("no_such_link", 404)
    with hall().stored():
        subject = live.state.subjects[code]
        shown = escaped(farewell(live, subject))
    return notices.page("payout/Earnings.html", 200, live.state.texts_for(subject), **shown)
