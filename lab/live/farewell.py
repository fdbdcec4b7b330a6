"""What the last page tells a person: how it ended, their pay line by line, and their code."""

from collections.abc import Mapping
from typing import Any

from design import Design, pay
from design.outcome import Outcome
from lab import platforms
from lab.classroom import REVIEW_PATH
from lab.live import lobby
from lab.live.session import LiveSession
from lab.record.subject import Subject
from lab.texts import fill, money


def farewell(live: LiveSession, subject: Subject) -> dict[str, Any]:
    """Also records that they have seen it. One who comes here early has left the study."""
    lobby.dismiss(live, subject, "session deleted" if live.state.deleted else "skipped by an app")
    if not subject.saw_earnings:
        live.record("saw_earnings", subject=subject.code)
    design, texts = live.design, live.state.texts_for(subject)
    words, lines = texts["payout"], subject.earnings(design)
    seated = design.platform == "lab" and subject.label
    code, address = platforms.completion(design, subject.outcome, subject.label)
    review = REVIEW_PATH.format(session=live.state.code, participant=subject.code)
    timed_out = subject.outcome == Outcome.REPLACED and subject.cause == "timeouts"
    return {
        "title": words["title"],
        "outcome": subject.outcome,
        "cause": words["timed_out"] if timed_out else "",
        "message": words[subject.outcome],
        "lines": [
            {
                "text": _described(line, subject, words),
                "amount": money(line.amount, design, texts["common"]),
            }
            for line in (lines if design.paid else subject.results)
        ],
        "paid": design.paid,
        "review": review if design.is_class else "",
        "total": money(pay.total(lines), design, texts["common"]),
        "seat": fill(words["seat"], {"seat": subject.label}) if seated else "",
        "next_step": _next_step(design, subject, words),
        "code": code,
        "return_url": address,
    }


def _described(line: pay.Line, subject: Subject, words: Mapping[str, str]) -> str:
    minutes, seconds = divmod(line.quantity, 60)
    part, game = subject.place_of(line.game) if line.game else (0, 0)
    values = {"game": game, "points": line.quantity, "minutes": minutes, "seconds": seconds}
    reason = "replaced_game" if line.reason == "replaced" else line.reason
    text = fill(words[reason], values | {"name": line.name.replace("_", " ")})
    return fill(words["part"], {"part": part, "line": text}) if part and subject.parts[1:] else text


def _next_step(design: Design, subject: Subject, words: Mapping[str, str]) -> str:
    if not design.online:
        return words["lab"] if design.platform == "lab" else ""
    if subject.outcome in (Outcome.DECLINED, Outcome.FAILED_QUIZ):
        return words["return_study"]
    return words["bonus" if design.platform_pays_fee(subject.assignment) else "we_pay"]
