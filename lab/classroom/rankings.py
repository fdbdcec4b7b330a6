"""The ranking by the quality of choices, beside the one by wins. Only their tops are shown."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from analysis.lesson import Review
from lab.classroom.roster import names
from lab.record.session import Session
from lab.record.subject import Subject
from lab.texts import fill

SHOWN = 10
_WORTH = {"won": 1.0, "tied": 0.5}


class Ranking(NamedTuple):
    title: str
    heading: str
    merit: dict[str, float]
    """By participant code. The highest ranks first."""
    written: dict[str, str]

    def place(self, code: str) -> int:
        """Equals share a place."""
        return 1 + sum(other > self.merit[code] for other in self.merit.values())


def rankings(session: Session, reviews: Mapping[str, Review]) -> dict[str, Any]:
    """The slide. It compares only those who have played as many games as anyone."""
    words, everyone = session.texts_for(None)["projector"], session.subjects.values()
    games = max(len(student.game_lines) for student in everyone)
    students = [student for student in everyone if len(student.game_lines) == games]
    lists = [_by_results(session, students)]
    if judged := {s.code: reviews[s.code] for s in students if s.code in reviews}:
        merit = {code: -round(review.loss, 9) for code, review in judged.items()}
        written = {code: review.loss_text for code, review in judged.items()}
        heading = next(iter(judged.values())).loss_heading
        lists.insert(0, Ranking(words["by_quality"], heading, merit, written))
    named = names(session)
    for student in filter(_met_a_computer, students):
        named[student.code] = fill(words["against_computer"], {"name": named[student.code]})
    counts = {"ranked": len(students), "joined": len(everyone), "played": games}
    return {
        "title": words["rankings"],
        "text": fill(words["ranked"], counts),
        "tables": [_table(ranking, lists, named, words) for ranking in lists],
    }


def _by_results(session: Session, students: list[Subject]) -> Ranking:
    texts = session.texts_for(None)
    if all(arm.pays_by_score for arm in session.design.treatments):
        name, merit = "score", {s.code: float(sum(g.quantity for g in s.results)) for s in students}
    else:
        name = "wins"
        merit = {s.code: sum(_WORTH.get(g.reason, 0.0) for g in s.results) for s in students}
    mark, words = texts["common"]["decimal_mark"], texts["projector"]
    written = {code: f"{value:.12g}".replace(".", mark) for code, value in merit.items()}
    return Ranking(words[f"by_{name}"], words[name], merit, written)


def _met_a_computer(student: Subject) -> bool:
    """In a seat that was meant for a classmate."""
    assert student.group is not None
    meant = [part.opponent == "people" for part in student.parts for _ in range(part.games)]
    return any(
        for_people and student.code in table and None in table
        for for_people, tables in zip(meant, student.group.rounds, strict=True)
        for table in tables
    )


def _table(
    ranking: Ranking, lists: list[Ranking], named: Mapping[str, str], words: Mapping[str, str]
) -> dict[str, Any]:
    others = [other for other in lists if other is not ranking]
    order = sorted(ranking.merit, key=lambda code: (-ranking.merit[code], named[code].casefold()))
    top = order[:SHOWN]
    tied = sum(ranking.merit[code] == ranking.merit[top[-1]] for code in order[SHOWN:])
    return {
        "title": ranking.title,
        "headings": [words["place"], words["student"], ranking.heading]
        + [words["other_place"]] * len(others),
        "rows": [
            [ranking.place(code), named[code], ranking.written[code]]
            + [other.place(code) if code in other.merit else "" for other in others]
            for code in top
        ],
        "more": fill(words["more"], {"number": tied}) if tied else "",
    }
