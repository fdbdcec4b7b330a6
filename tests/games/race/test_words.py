"""The instructions and the quiz follow the die and the method."""

import re

import pytest

from design import Design
from lab.texts import resolve
from solver import Race

METHODS = ("free-roll", "commit", "plan")
TRANSLATION = """
[instructions.rules]
text = "Eine 1 beendet den Zug."

[quiz.bust]
text = "Sie haben {example_start} und würfeln eine 1. Wie viel haben Sie nun?"
answer = "{example_start}"
"""


def texts(study=None, **settings):
    design = Design.from_config(settings)
    return resolve(design, design.treatments[0], study)


def reading(words):
    questions = (f"{each['text']} {each['explanation']}" for each in words["quiz"].values())
    return " ".join([words["instructions"], *questions])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("die", [(0, 2, 3, 4, 5, 6), (0, 1), (7, 0, 0, 1, 90), (0, 500)])
def test_the_rules_come_once_and_the_quiz_agrees_with_them(method, die):
    words, race = texts(method=method, die=die), Race(method=method, die=die)
    assert words["instructions"].count("## The game") == 1
    assert ("✕" in reading(words)) == (die != Race().die)
    assert bool(re.search(r"\ba \**1\b", reading(words))) == (die == Race().die)

    banked = [each for name, each in words["quiz"].items() if name.endswith("banked")]
    assert len(banked) == words["instructions"].count("## An example") == (max(die) < 500)
    for question in banked:
        start, *named, first, second = map(int, re.findall(r"\d+", question["text"]))
        faces = [die.index(first) + 1, die.index(second) + 1]
        state = race.start()._replace(scores=(start, 0))
        if method == "commit":
            state = race.apply(state, 0, "commit 2", faces)
        else:
            state = race.apply(state, 0, f"plan {named[0]}") if named else state
            for face in faces:
                state = race.apply(state, race.movers(state)[0], "roll", [face])
            state = state if named else race.apply(state, 0, "hold")
        assert state.scores == (question["answer"], 0)
        assert not race.winners(state)


@pytest.mark.parametrize(
    ("app", "method"), [("jrg_free_roll", "free-roll"), ("jrg_commit", "commit")]
)
def test_a_translation_from_before_other_dice_is_shown_only_where_it_is_true(tmp_path, app, method):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / f"{app}.toml").write_text(TRANSLATION, "utf-8")
    usual = reading(texts(tmp_path, method=method))
    assert usual.count("ine 1") == 2
    assert "## The game" not in usual
    for other in ({"method": method, "die": "0,1,2"}, {"method": "plan"}):
        assert "ine 1" not in reading(texts(tmp_path, **other))


@pytest.mark.parametrize(
    ("setting", "heading"), [("stated_plan", "## Your plan"), ("show_next_die", "## The next roll")]
)
def test_a_treatment_is_explained_only_where_it_happens(setting, heading):
    assert heading in texts(**{setting: True})["instructions"]
    assert heading not in texts()["instructions"]
    assert heading not in texts(**{setting: True}, method="plan")["instructions"]


def test_each_kind_of_advice_has_its_own_paragraph():
    told = {
        texts(advice=advice, advice_timing=timing)["instructions"]
        for advice in ("best move", "chances")
        for timing in ("before", "after")
    }
    assert [text.count("## Advice") for text in told] == [1] * 4
    assert "## Advice" not in texts()["instructions"]
