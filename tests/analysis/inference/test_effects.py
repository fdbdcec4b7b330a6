from math import isnan

import numpy as np
import pytest

from analysis.behaviour import Rule
from analysis.race.inference import estimate
from analysis.simulation import Population
from benchmarks.calibration_cases import COMMIT, FREE
from benchmarks.calibration_subjects import Subject
from solver import Race
from tests.analysis.inference.simulated import contrast_in, only, played, simulated

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("race", [FREE, COMMIT])
def test_each_planted_effect_comes_back(race):
    def aim(turns):
        moved = 3 * (turns.banked == 0) - 2 * (turns.rival_banked == 0)
        return 23 - moved + 2 * (turns.rival_banked > 24) - 0.4 * turns.game_number

    found = only(simulated(race, Population(Rule("moved", aim), bias_spread=2), pairs=24))[
        "effects"
    ]
    planted = {"after_bust": 3, "rival_bust": -2, "rival_bold": -2, "per_game": 0.4}
    for name, size in planted.items():
        assert found[name].estimate == pytest.approx(size, abs=3 * found[name].std_error)
        assert found[name].std_error < abs(size) / 3
    assert isnan(found["per_roll"].estimate) if race is COMMIT else not found["per_roll"].sign


def test_those_who_expect_a_bust_after_a_run_heed_the_number_of_rolls():
    gamblers = only(simulated(FREE, Population("fixed aim", aim=30, gamblers_fallacy=0.15)))
    assert gamblers["effects"]["per_roll"].low > 0.3


def goes_for_it(turns):
    return np.where(turns.rival > 62, turns.needed, 18)


@pytest.mark.parametrize("model", ["hold at 16", Rule("unknown to the fit", goes_for_it)])
def test_play_without_noise_or_memory_shows_no_reaction_to_busts(model):
    effect = only(simulated(COMMIT, Population(model, noise=0)))["effects"]["after_bust"]
    assert not effect.sign


def test_nothing_moves_subjects_who_always_hold_at_one_total():
    race = Race(goal=50, die=(0, 0, 3, 4, 5, 6))
    found = only(simulated(race, Population("hold at 8"), 8, 4))["effects"]
    assert [found[name].estimate for name in ("after_bust", "per_roll", "per_game")] == [0, 0, 0]


def test_a_reaction_to_busts_comes_back_from_play_without_noise():
    people = Population("fixed aim", noise=0, after_bust=3)
    assert only(simulated(FREE, people))["effects"]["after_bust"].estimate == pytest.approx(
        3, abs=0.6
    )


def test_the_fitted_model_predicts_the_errors_that_follow_a_bust_without_any_memory():
    log = simulated(FREE, Population("fixed aim", bias_spread=3))
    log.index += 1000
    predicted = estimate(log).tables["predicted"]
    held, behind = log["action"].eq("hold")[predicted.index], log.eval("score < rival_1 - 20")
    for rows in (behind[predicted.index], ~behind[predicted.index]):
        assert predicted["hold"][rows].mean() == pytest.approx(held[rows].mean(), abs=0.01)
    cautious = predicted["too_cautious"].groupby(behind).mean()
    assert cautious[True] > 1.5 * cautious[False]


def test_a_fixed_aim_reads_as_loss_aversion_or_as_believed_risk():
    people = Population("fixed aim", aim=20, noise=2, loss_aversion=1.25)
    reading = only(simulated(FREE, people))["fixed_aim"]
    assert (reading["neutral_aim"], reading["bust_chance"]) == (20, pytest.approx(1 / 6))
    assert reading["aim"].estimate == pytest.approx(16, abs=0.3)
    assert reading["loss_aversion"].low < 1.25 < reading["loss_aversion"].high < 1.35
    assert reading["believed_bust_chance"].estimate == pytest.approx(0.2, abs=0.005)
    assert only(simulated(COMMIT, Population(), games=2))["fixed_aim"] is None


def test_stated_plans_split_the_bias_into_the_plan_and_the_stop():
    people = Population("fixed aim", aim=18, loss_aversion=1.2)
    log = simulated(FREE, people, stated_plans=True)
    found, true = only(log)["stated_plans"], log["true_bias"].mean()
    assert found["stop_shortfall"].estimate == pytest.approx(3, abs=0.4)
    assert found["plan_shortfall"].estimate == pytest.approx(true - 3, abs=0.4)


def test_groups_that_met_both_treatments_are_paired():
    logs = [
        simulated(Race(goal=50, method=method), Population(bias=bias, group_spread=5))
        for method, bias in (("commit", 1), ("free-roll", 3))
    ]
    paired = contrast_in(*logs)
    logs[1]["cluster"] += 100
    apart = contrast_in(*logs)
    assert (paired["paired"], paired["verdict"], apart["paired"]) == (True, "second", False)
    assert paired["bias"].estimate == pytest.approx(apart["bias"].estimate)
    assert paired["bias"].std_error < apart["bias"].std_error / 3


def test_many_groups_are_left_out_in_bundles_with_the_same_error():
    log = simulated(Race(method="commit"), Population(group_spread=3), pairs=150, games=1)
    result = only(log, details=False)
    assert result["bias"].std_error == pytest.approx(3 / 150**0.5, rel=0.25)


@pytest.mark.parametrize(
    ("style", "goes_with"),
    [("learn", "experience"), ("round scores", "their own score"), ("ease off", "the lead")],
)
def test_the_rules_are_said_to_miss_what_they_do_not_describe(style, goes_with):
    found = only(played(FREE, Subject(style), games=10))
    assert found["unexplained"] > 1.5 and goes_with in found["unexplained_by"]


@pytest.mark.parametrize("kind", [Subject(), Subject(tracking=0), Subject("logit")])
def test_little_is_unexplained_where_the_rules_are_true(kind):
    found = only(played(FREE, kind, games=10))
    assert found["unexplained"] < 1.5 and not found["unexplained_by"]
