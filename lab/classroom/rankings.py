"""The ranking by the quality of choices, beside the one by wins. Each shows its top half."""

from collections.abc import Mapping
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from analysis.lesson import Review
from lab.classroom.roster import current_students, names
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

    def is_shown(self, code: str) -> bool:
        """Nobody is shown to be last, or in the lower half. If all are equal, nobody is."""
        merits = self.merit.values()
        if code not in self.merit or min(merits) == max(merits):
            return code in self.merit
        return self.merit[code] > min(merits) and self.place(code) <= len(merits) / 2


def rankings(session: Session, reviews: Mapping[str, Review]) -> dict[str, Any]:
    """The slide. It compares by the game, since some have played more games than others."""
    words = session.texts_for(None)["projector"]
    everyone = current_students(session)
    students = [student for student in everyone if student.game_lines]
    played = sorted({len(student.game_lines) for student in students})
    games = "–".join(map(str, played[:1] + played[1:][-1:]))
    lists = [_by_results(session, students)]
    if judged := {s.code: reviews[s.code] for s in students if s.code in reviews}:
        merit = {code: -round(review.loss, 9) for code, review in judged.items()}
        written = {code: review.loss_text for code, review in judged.items()}
        heading = next(iter(judged.values())).loss_heading
        lists.insert(0, Ranking(words["by_quality"], heading, merit, written))
    named = names(session)
    for student in filter(partial(_met_a_computer, session), students):
        named[student.code] = fill(words["against_computer"], {"name": named[student.code]})
    counts = {"ranked": len(students), "joined": len(everyone), "played": games}
    return {
        "title": words["rankings"],
        "text": fill(words["ranked"], counts),
        "tables": [_table(ranking, lists, named, words) for ranking in lists],
    }


def _by_results(session: Session, students: list[Subject]) -> Ranking:
    texts = session.texts_for(None)
    mark, words = texts["common"]["decimal_mark"], texts["projector"]
    if all(arm.pays_by_score for arm in session.design.treatments):
        merit = {s.code: fmean(game.quantity for game in s.results) for s in students}
        shown = words["mean_score"]
        written = {
            code: fill(shown, {"points": round(mean), "in_hundreds": f"{mean / 100:.2f}"})
            for code, mean in merit.items()
        }
        return Ranking(words["by_score"], words["score"], merit, written)
    merit, written = {}, {}
    for student in students:
        wins, games = sum(_WORTH.get(g.reason, 0.0) for g in student.results), len(student.results)
        merit[student.code] = wins / games
        counts = {"wins": f"{wins:g}".replace(".", mark), "played": games}
        written[student.code] = fill(words["of_games"], counts)
    return Ranking(words["by_wins"], words["wins"], merit, written)


def _met_a_computer(session: Session, student: Subject) -> bool:
    """In a seat that was meant for a classmate: one who never came, or who left."""
    return any(
        student.code in game.seats
        and (None in game.seats or game.stand_ins - {game.seats.index(student.code)})
        for game in session.games.values()
        if game.treatment.opponent == "people" and game.over and not game.practice
    )


def _table(
    ranking: Ranking, lists: list[Ranking], named: Mapping[str, str], words: Mapping[str, str]
) -> dict[str, Any]:
    others = [other for other in lists if other is not ranking]
    order = sorted(ranking.merit, key=lambda code: (-ranking.merit[code], named[code].casefold()))
    order = list(filter(ranking.is_shown, order))
    top = order[:SHOWN]
    tied = sum(ranking.merit[code] == ranking.merit[top[-1]] for code in order[SHOWN:])
    return {
        "title": ranking.title,
        "headings": [words["place"], words["student"], ranking.heading]
        + [words["other_place"]] * len(others),
        "rows": [
            [ranking.place(code), named[code], ranking.written[code]]
            + [other.place(code) if other.is_shown(code) else "–" for other in others]
            for code in top
        ],
        "more": fill(words["more"], {"number": tied}) if tied else "",
    }
