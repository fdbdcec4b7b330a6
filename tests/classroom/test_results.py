"""What the projector may say of a class."""

import pytest

from analysis.lesson import Words
from analysis.simulation import Population, simulate
from design import load_design
from jrg.games.race.lesson.slides import slides
from lab.classroom.rankings import Ranking, rankings
from lab.live import monitor
from lab.texts import fill, resolve
from tests.lab.crowd import Crowd

CLASS = {"config": "race_teaching", "goal": 10, "games": 3, "order": "fixed", "turn_seconds": 0}


@pytest.mark.parametrize("size", [2, 3, 8, 10, 11])
def test_nobody_is_shown_to_be_last(size):
    ranking = Ranking("", "", {str(n): n for n in range(size)}, {})
    assert [n for n in range(size) if ranking.is_shown(str(n))] == [*range(size - size // 2, size)]


def joined(people):
    crowd = Crowd(people, **CLASS)
    for name in range(people):
        crowd.take_quiz(crowd.arrive(f"Student {name}"))
    return crowd


def test_a_quick_student_pushes_nobody_out_and_a_computers_rival_is_marked():
    crowd = joined(4)
    crowd.play(until=lambda: all(person.results for person in crowd.people))
    leaver = crowd.people[3]
    monitor.command(crowd.live, {"type": "remove", "subject": leaver.code})
    crowd.play(until=lambda: crowd.people[2].part == 2, absent=crowd.people[:2])
    slide = rankings(crowd.live.state, {})
    assert slide["text"].startswith("Ranked: 4 of 4")
    marked = rankings(crowd.live.state, {person.code: Even() for person in crowd.people})
    names = [row[1] for row in marked["tables"][0]["rows"]]
    assert [name for name in names if "computer" in name] == ["Student 2 (against the computer)"]


class Even:
    loss, loss_text, loss_heading = 0, "", ""


@pytest.mark.parametrize(
    ("method", "model", "games", "said"),
    [
        ("commit", "fixed count", 8, "as many dice"),
        ("free-roll", "hold at 15", 8, "same points"),
        ("free-roll", "equilibrium", 1, "oo little"),
    ],
)
def test_the_commonest_rule_is_one_that_the_play_shows(method, model, games, said):
    changes = {"method": method, "games": games, "platform": "class"}
    design = load_design("two_players", changes=changes)
    texts = resolve(design, design.treatments[0], None)["lesson"]
    log = simulate(design, Population(model, noise=0), 8, 0)
    (chart,) = slides(log, Words(texts, ".", fill))[-1].columns[0].charts
    assert said in (chart.bars[0].label if chart.bars else chart.title)
