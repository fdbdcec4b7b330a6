"""What the last page tells a person: how it ended, their pay line by line, and their code."""

from collections.abc import Mapping
from typing import Any

from design import Design, pay
from design.outcome import Outcome
from lab import platforms
from lab.classroom import REVIEW_PATH
from lab.live import lobby
from lab.live.session import LiveSession
from lab.record.session import Session
from lab.record.subject import Subject
from lab.texts import fill, money


def farewell(live: LiveSession, subject: Subject) -> dict[str, Any]:
    """Also records that they have seen it. One who comes here early has left the study."""
    lobby.dismiss(live, subject, "session deleted" if live.state.deleted else "skipped by an app")
    if not subject.saw_earnings:
        live.record("saw_earnings", subject=subject.code)
    design, texts = live.design, live.state.texts_for(subject)
    words = texts["payout"]
    # Without a seat's label, the payment sheet lists this code.
    seat = subject.label or subject.code if design.platform == "lab" else ""
    code, address = platforms.completion(design, subject.outcome, subject.label)
    review = REVIEW_PATH.format(session=live.state.code, participant=subject.code)
    timed_out = subject.outcome == Outcome.REPLACED and subject.cause == "timeouts"
    lines = subject.earnings(design) if design.paid else subject.results
    turns = _single_turns(live, subject)
    listed = [
        {
            "text": _described(line, subject, live.state),
            "amount": money(line.amount, design, texts["common"]),
        }
        for line in lines
    ]
    folded = [
        shown | {"course": fill(words["turn"], turns[line.game])}
        for line, shown in zip(lines, listed, strict=True)
        if line.game in turns
    ]
    listed = [shown for line, shown in zip(lines, listed, strict=True) if line.game not in turns]
    if turns:
        won = sum(subject.game_lines[number].reason == "won" for number in turns)
        amount = pay.total([line for line in lines if line.game in turns])
        text = fill(words["turns"], {"won": won, "played": len(turns)})
        listed.append({"text": text, "amount": money(amount, design, texts["common"])})
    return {
        "title": words["title"],
        "outcome": subject.outcome,
        "cause": words["timed_out"] if timed_out else "",
        "message": words[subject.outcome],
        "lines": listed,
        "turns": folded,
        "paid": design.paid,
        "review": review if design.is_class else "",
        "rejoin": f"/enter/{live.state.entry}" if design.is_class and subject.replaced else "",
        "total": money(pay.total(lines), design, texts["common"]),
        "seat": seat and fill(words["seat" if subject.label else "own_code"], {"seat": seat}),
        "next_step": _next_step(design, subject, words),
        "code": code,
        "return_url": address,
    }


def _single_turns(live: LiveSession, subject: Subject) -> dict[int, dict[str, str]]:
    """By its number, the course of each game of which the person played only the opening."""
    courses = {}
    for game in live.state.games.values() if subject.game_lines else ():
        if game.seats[0] == subject.code and game.settings.finisher and not game.practice:
            number = subject.games_before(game.part) + game.number
            if number in subject.game_lines:
                states = {
                    "start": game.steps[0].before,
                    "after": game.state,
                    "end": game.last_state,
                }
                courses[number] = {k: game.settings.score_line(s) for k, s in states.items()}
    return courses


def _described(line: pay.Line, subject: Subject, session: Session) -> str:
    minutes, seconds = divmod(line.quantity, 60)
    part, game = subject.place_of(line.game) if line.game else (0, 0)
    # Each game has its own words for its score.
    words = session.texts_for(subject, part)["payout"]
    values = {"game": game, "points": line.quantity, "minutes": minutes, "seconds": seconds}
    in_hundreds = f"{line.quantity // 100}.{line.quantity % 100:02}"
    reason = "replaced_game" if line.reason == "replaced" else line.reason
    text = fill(
        words[reason], values | {"in_hundreds": in_hundreds, "name": line.name.replace("_", " ")}
    )
    return fill(words["part"], {"part": part, "line": text}) if part and subject.parts[1:] else text


def _next_step(design: Design, subject: Subject, words: Mapping[str, str]) -> str:
    if not design.online:
        return words["lab"] if design.platform == "lab" else ""
    if subject.outcome in (Outcome.DECLINED, Outcome.FAILED_QUIZ):
        return words["return_study"]
    return words["bonus" if design.platform_pays_fee(subject.assignment) else "we_pay"]
