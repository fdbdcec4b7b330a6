import numpy as np
import pandas as pd
import pytest

from analysis import measure_bias, read_log
from analysis.race.audit import prepare
from analysis.race.play import adherence
from analysis.race.report.sentences import findings
from analysis.statistics.comparisons import holm
from solver import Race
from solver.errors import InputError
from tests.analysis.exported import export
from tests.analysis.race.played import play

GOAL = 50


def commits(dice, groups=8, **columns):
    race = Race(2, GOAL, "commit")
    return play(race, f"hold at {4 * dice}", groups, games=2, **columns)


def in_parts(dice_by_part, orders):
    """Each group goes through the treatments in its order, and names these dice in them."""
    logs = [
        commits(dice_by_part(label, part), 1, seed=2 * group + part, name=f"{group}-")
        .assign(treatment=label, part=part, cluster=f"group {group}")
        .assign(game=lambda log: log["game"] + log["treatment"])
        for group, order in enumerate(orders)
        for part, label in enumerate(order, 1)
    ]
    return measure_bias(pd.concat(logs))


def said(results):
    return list(findings(results.findings.treatments, results.findings.contrasts))[-1]


@pytest.fixture(scope="module")
def three():
    named = {"a": 3, "b": 5, "c": 5}
    logs = [commits(dice, name=label, treatment=label) for label, dice in named.items()]
    log = pd.concat(logs)
    # A covariate of a person, and a column that is none.
    return log.assign(age=log["treatment"].map({"a": 20, "b": 30, "c": 30}), move=range(len(log)))


def test_subjects_who_throw_five_dice_by_both_methods_are_said_to():
    logs = [
        play(Race(2, GOAL, method, die=(0, 4, 4, 4, 4, 4)), "hold at 20", 12, 6, name=method)
        for method in ("commit", "free-roll")
    ]
    results = measure_bias(pd.concat(logs))
    assert "the same number of dice in both" in said(results)
    commit, free_roll = results.treatments["dice_per_turn"]
    assert commit == 5 and 4 < free_roll < 4.7


def test_the_primary_contrast_stands_and_the_others_are_adjusted(three):
    found = measure_bias(three, primary=("c", "a")).contrasts
    assert list(found["primary"]) == [False, True, False]
    assert list(found["dice_per_turn"]) == pytest.approx([-2, -2, 0])
    assert found["p_value"][0] < 0.001 and found["p_value"][2] == 1
    assert list(found["adjusted_p_dice_per_turn"]) == holm(list(found["p_value"]), 1)
    assert found["adjusted_p_dice_per_turn"][0] == 2 * found["p_value"][0]


@pytest.mark.parametrize(
    ("primary", "cause"),
    [(("a", "z"), "treatment 'z'"), ("ab", "two different"), (("a", "a"), "two different")],
)
def test_a_primary_contrast_needs_two_of_the_treatments(three, primary, cause):
    with pytest.raises(InputError, match=cause):
        measure_bias(three, primary=primary)


def test_a_formula_can_explain_each_subject_s_bias(three):
    results = measure_bias(three, formulas="bias ~ age")
    subjects = results.subjects
    assert "age" in subjects and "move" not in subjects
    fit = results.regressions["bias ~ age"].set_index("term")
    assert fit["n"]["age"] == len(subjects) == 48
    assert fit["estimate"]["age"] == pytest.approx(np.polyfit(subjects.age, subjects.bias, 1)[0])
    assert fit["estimate"]["age"] == pytest.approx(-0.8, abs=0.2)
    assert results.regress("loss ~ bias")["n"][0] == len(results.choices)


def test_an_effect_of_order_is_told_from_that_of_the_treatment():
    def dice(label, part):
        return {"a": 3, "b": 5}[label] + (part == 2)

    results = in_parts(dice, ["ab", "ba"] * 4)
    (found,) = results.to_dict()["contrasts"]
    assert found["paired"] and found["dice_per_turn"]["estimate"] == pytest.approx(-2, abs=0.15)
    assert found["first_part"]["dice_per_turn"]["estimate"] == pytest.approx(-2)
    order = found["order_effect"]
    assert order["dice_per_turn"]["estimate"] == pytest.approx(-2)
    assert order["p_value"] == pytest.approx(2 / 70)
    assert order["bias"]["estimate"] > 0 and order["bias"]["low"] < 8 < order["bias"]["high"]
    assert "order shows in dice a turn (p = 0.029)" in said(results)


def test_a_fixed_order_is_said_to_confound():
    results = in_parts(lambda _, part: 2 + part, ["ab"] * 6)
    (found,) = results.to_dict()["contrasts"]
    assert found["p_value"] == pytest.approx(2 / 2**6)
    assert np.isnan(found["first_part"]["bias"]["estimate"])
    assert "in the same order" in said(results)


def test_busts_do_not_hide_those_who_keep_a_long_plan():
    """All plan for 16. Half hold at 4, and the rest seldom get as far as their plan."""
    race = Race(2, 200, die=(0, 4, 4, 4))
    logs = [play(race, f"hold at {total}", 10, 2, name=str(total), plan=16) for total in (4, 16)]
    openings = [log[(log["turn_total"] == 0) & (log["score"] < 184)] for log in logs]
    shares = adherence(prepare(pd.concat(logs)).query("score < 184"))
    expected = len(openings[0]) / sum(map(len, openings))
    assert shares["stopped_short"].estimate == pytest.approx(expected, abs=0.03)
    assert shares["went_past"].estimate == 0


def test_an_export_gives_attrition_and_a_file_of_subjects(tmp_path):
    results = measure_bias(read_log(export(tmp_path / "export")))
    assert list(results.to_dict()["attrition"]["assigned"]) == [8, 9]
    results.write_report(tmp_path / "out")
    subjects = pd.read_csv(tmp_path / "out" / "data" / "subjects.csv")
    assert len(subjects) == 16 and subjects[["bias", "rule", "survey_age"]].notna().any().all()
    covariates = pd.read_csv(tmp_path / "out" / "tables" / "covariates.csv")
    assert covariates.query("characteristic == 'survey_age'")["mean"].tolist() == [23.5, 31.5]
    assert "jane@example.org" not in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_choices_that_no_model_can_be_fitted_to_still_get_the_table_of_play():
    never_holding = play(Race(2, 20), "hold at 20", treatment="a")
    no_choice = play(name="b", treatment="b").head(1)
    results = measure_bias(pd.concat([never_holding, no_choice]))
    report = results.report()
    assert "no verdict" in report.findings[0] and "play" in [table.name for table in report.tables]
    assert results.rules.empty and results.play["measure"][0] == "dice_per_turn"
