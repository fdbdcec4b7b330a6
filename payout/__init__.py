"""After any game: a short survey, the earnings line by line, and the completion code."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from design import pay
from lab import platforms
from lab.api import SubjectPage, participant_table, visiting
from lab.live import admission, lobby
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.texts import fill, money
from lab.web.escaping import escaped
from lab.web.sessions import settle
from solver.errors import InputError

doc = __doc__


class C(BaseConstants):
    NAME_IN_URL = "end"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


def custom_export_participants(players: Sequence[Player]) -> Iterator[Sequence[Any]]:
    return participant_table(players)


class Survey(SubjectPage):
    @classmethod
    def is_due(cls, live: LiveSession, subject: Subject) -> bool:
        return admission.owes_survey(live, subject)

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        draft = live.drafts.get(subject.code, {})
        variables: dict[str, Any] = escaped(
            {
                "title": live.state.texts_for(subject)["survey"]["title"],
                "questions": [
                    question.model_dump() | {"draft": draft.get(question.name, "")}
                    for question in live.design.survey
                ],
                "refused": subject.code in live.drafts,
            }
        )
        return variables

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        try:
            admission.answer_survey(live, subject, form)
        except InputError:
            live.drafts[subject.code] = {q.name: form.get(q.name, "") for q in live.design.survey}


class Earnings(SubjectPage):
    """The last page. It is never left, so that a subject can always come back to their code."""

    stages = (Stage.APPS, Stage.ENDED)

    @classmethod
    def vars_for_template(cls, player: Player) -> dict[str, Any]:
        with visiting(player) as (live, subject):
            if subject.stage == Stage.APPS:
                lobby.release(live, subject, "an app skipped the games")
            if not subject.saw_earnings:
                live.record("saw_earnings", subject=subject.code)
        settle(player.participant, live, subject)
        return super().vars_for_template(player)

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        design, texts = live.design, live.state.texts_for(subject)
        words, lines = texts["payout"], subject.earnings(design)
        seated = design.platform == "lab" and subject.label
        variables: dict[str, Any] = escaped(
            {
                "title": words["title"],
                "outcome": subject.outcome,
                "message": words[subject.outcome],
                "lines": [
                    {
                        "text": _described(line, subject, words),
                        "amount": money(line.amount, design.currency, texts["common"]),
                    }
                    for line in lines
                ],
                "total": money(pay.total(lines), design.currency, texts["common"]),
                "seat": fill(words["seat"], {"seat": subject.label}) if seated else "",
                "next_step": _next_step(design.platform, bool(lines), words),
                "code": design.completion_codes.get(subject.outcome, ""),
                "return_url": platforms.completion_url(design, subject.outcome),
            }
        )
        return variables


def _described(line: pay.Line, subject: Subject, words: Mapping[str, str]) -> str:
    minutes, seconds = divmod(line.quantity, 60)
    part, game = subject.place_of(line.game) if line.game else (0, 0)
    values = {"game": game, "points": line.quantity, "minutes": minutes, "seconds": seconds}
    reason = "replaced_game" if line.reason == "replaced" else line.reason
    text = fill(words[reason], values | {"name": line.name.replace("_", " ")})
    return fill(words["part"], {"part": part, "line": text}) if part and subject.parts[1:] else text


def _next_step(platform: str, paid: bool, words: Mapping[str, str]) -> str:
    if platform in platforms.PLATFORMS:
        return words["bonus" if paid else "return_study"]
    return words["lab"] if platform == "lab" else ""


page_sequence = [Survey, Earnings]
