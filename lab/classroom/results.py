"""A class's slides and its students' reviews, as JSON data. This runs outside the server."""

from collections.abc import Iterator
from copy import copy
from dataclasses import asdict
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from analysis.lesson import Lesson, Mistake, Review, Words
from analysis.logs.read import read_log
from design.games import games
from lab.classroom.rankings import rankings
from lab.classroom.roster import names
from lab.record.session import Session
from lab.record.subject import Stage, Subject
from lab.study.export import export
from lab.texts import fill


def slides(session: Session, study: Path) -> list[dict[str, Any]]:
    """Empty until somebody has finished a game."""
    if not any(student.game_lines for student in session.subjects.values()):
        return []
    shown: list[dict[str, Any]] = []
    reviewed = []
    for lesson, log, words in _lessons(session, study):
        shown += map(asdict, lesson.slides(log, words))
        reviewed.append(lesson.reviews(log, words))
    # The losses of two games are not on one scale.
    shown.append(rankings(session, reviewed[0] if len(reviewed) == 1 else {}))
    simulated = any(student.simulated for student in session.subjects.values())
    remark = session.texts_for(None)["projector"]["simulated"] if simulated else ""
    return [slide | {"remark": remark} for slide in shown]


def reviews(session: Session, study: Path) -> dict[str, dict[str, Any]]:
    """For each student who has ended, by participant code."""
    reviewed = [lesson.reviews(log, words) for lesson, log, words in _lessons(session, study)]
    named = names(session)
    return {
        code: _shown(session, student, named[code], [r[code] for r in reviewed if code in r])
        for code, student in session.subjects.items()
        if student.stage == Stage.ENDED
    }


def _lessons(session: Session, study: Path) -> Iterator[tuple[Lesson, pd.DataFrame, Words]]:
    """For each game that has a lesson and has been played to an end: it, its log and its words."""
    finished = copy(session)
    finished.games = {g.id: g for g in session.games.values() if g.over and not g.practice}
    played = {game.settings.name: game.treatment for game in finished.games.values()}
    with TemporaryDirectory(prefix="jrg-class-") as folder:
        export([finished], Path(folder))
        for name, treatment in played.items():
            game, texts = games(study).get(name), session.texts[treatment.label]
            if game and find_spec(module := f"{game.package}.lesson"):
                words = Words(texts.get("lesson", {}), texts["common"]["decimal_mark"], fill)
                log = read_log(folder, game=name, study=study)
                yield import_module(module).LESSON, log, words


def _shown(session: Session, student: Subject, name: str, own: list[Review]) -> dict[str, Any]:
    texts = session.texts_for(student)
    words = texts["class"]
    if not own:
        return {"remark": "" if student.game_lines else words["no_review"]}

    def described(mistake: Mistake) -> dict[str, str]:
        part = fill(texts["common"]["part"], {"part": mistake.part}) if student.parts[1:] else ""
        return {"game": part + fill(words["game"], {"game": mistake.game}), "text": mistake.text}

    costliest = [described(mistake) for review in own for mistake in review.costliest]
    return {
        "title": fill(words["review_title"], {"name": name}),
        "headings": [words[key] for key in ("measure", "own", "best")],
        "tables": [
            {"title": label if student.parts[1:] else "", "rows": rows}
            for review in own
            for label, rows in review.comparisons.items()
        ],
        "costliest_title": words["costliest"],
        "costliest": costliest,
        "remark": "" if costliest else words["flawless"],
    }
