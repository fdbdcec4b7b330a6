"""The pages of one part: its instructions, its quiz, its practice and its games."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from lab.live import admission, lobby, stages
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject
from lab.texts import fill
from lab.web import entry
from lab.web.boards import board_addresses
from lab.web.choice_page import Choice
from lab.web.escaping import escaped, json_attribute
from lab.web.pages import SubjectPage, visiting
from lab.web.survey_page import Survey


class Instructions(SubjectPage):
    stages = (Stage.QUIZ,)
    template_name = "lab/Instructions.html"

    @classmethod
    def is_due(cls, live: LiveSession, subject: Subject) -> bool:
        return subject.stage in cls.stages and not subject.instructed

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        title = live.state.texts_for(subject)["common"]["instructions"]
        return {"title": escaped(_part_title(live, subject) + title), "part": subject.part}

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        # The page of the part before posts its empty form to the same address as it closes.
        if subject.part == 1 or form.get("read") == str(subject.part):
            live.record("instructed", subject=subject.code)


class Quiz(SubjectPage):
    stages = (Stage.QUIZ,)
    template_name = "lab/Quiz.html"

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        texts, left = live.state.texts_for(subject), admission.tries_left(live, subject)
        words, last = texts["quiz_page"], subject.quiz[-1] if subject.quiz else {}
        variables: dict[str, Any] = escaped(
            {
                "title": _part_title(live, subject) + words["title"],
                "questions": [_asked(n, q, last.get(n)) for n, q in texts["quiz"].items()],
                "tries": len(subject.quiz),
                "tries_left": "" if left is None else fill(words["tries_left"], {"tries": left}),
            }
        )
        return variables

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        admission.answer_quiz(live, subject, form)


class LivePage(SubjectPage):
    """The one page of the lobby and all games. It mounts the board that is due."""

    template_name = "lab/Live.html"

    @classmethod
    def show(cls, live: LiveSession, subject: Subject) -> dict[str, Any]:
        texts, part = live.state.texts_for(subject), _part_title(live, subject)
        script, style = board_addresses(subject.treatment.game)
        setup = {
            "socket": f"/jrg/play/{live.state.code}/{subject.code}",
            "board": script,
            "stages": cls.stages,
            "clock": subject.treatment.turn_seconds > 0,
            "single_turns": bool(subject.treatment.game.finisher),
            "may_give_up": _may_give_up(live, subject),
            "part": subject.part,
            "part_title": part,
            "invite": entry.entry_path(live) if live.design.platform == "friends" else None,
            "texts": {name: texts[name] for name in ("lobby", "game", "board")},
        }
        title = texts["game"]["practice_title" if Stage.PRACTICE in cls.stages else "title"]
        return {"setup": json_attribute(setup), "style": style, "title": escaped(part + title)}

    @classmethod
    def take(cls, live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
        if form.get("give_up") and _may_give_up(live, subject):
            lobby.release(live, subject, "blocked connection")


class Practice(LivePage):
    stages = (Stage.PRACTICE,)


class Play(LivePage):
    stages = (Stage.LOBBY, Stage.GAMES)


class GamePage(Play):
    """A game app's only page. It shows a person everything from the lobby to their last game.

    oTree gives everyone the same order of pages, so the later parts all happen at this address.
    """

    @classmethod
    def is_due(cls, live: LiveSession, subject: Subject) -> bool:
        playing = subject.stage not in (Stage.CONSENT, Stage.ENDED)
        return playing and playing_app(live, subject) == cls.__module__.partition(".")[0]

    @classmethod
    def shown_as(cls, live: LiveSession, subject: Subject) -> type[SubjectPage]:
        pages = (Instructions, Quiz, Practice, Survey, Choice)
        playing = subject.stage in Play.stages
        return next((page for page in pages if not playing and page.is_due(live, subject)), Play)

    @classmethod
    def intercept(cls, player: Any) -> Response | None:
        response = super().intercept(player)
        with visiting(player) as (live, subject):
            if subject.stage == Stage.APPS:
                stages.go_on(live, subject)
        return response


def playing_app(live: LiveSession, subject: Subject) -> str:
    """The app in which a person plays: their first game's own, if the session has it."""
    own, present = subject.parts[0].game.app, live.design.apps.games
    return own if own in present else present[0]


def _may_give_up(live: LiveSession, subject: Subject) -> bool:
    """Only someone whose socket has never opened, and who so cannot have been matched."""
    waiting = subject.stage in (Stage.PRACTICE, Stage.LOBBY) and subject.group is None
    return waiting and subject.code not in live.seen


def _part_title(live: LiveSession, subject: Subject) -> str:
    words = live.state.texts_for(subject)["common"]
    return fill(words["part"], {"part": subject.part}) if len(live.design.sequences[0]) > 1 else ""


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
