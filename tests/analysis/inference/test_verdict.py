from functools import partial
from math import isnan
from random import Random

import pandas as pd
import pytest

from analysis.race.inference import estimate
from analysis.simulation import Population, simulate
from benchmarks import calibration_subjects
from benchmarks.calibration_cases import COMMIT, FREE, PLAN
from benchmarks.calibration_subjects import Subject
from design import Design
from solver import Race
from tests.analysis.inference import simulated
from tests.analysis.inference.simulated import contrast_in, played

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

only = partial(simulated.only, details=False)
alike = partial(Subject, spread=0)
LOGIT, GUESSER = alike("logit", precision=100), Subject("guess")


def holding_at(points):
    return alike(tracking=0, aim=points, noise=0)


def counting(dice):
    return alike("count", tracking=0, aim=4 * dice, noise=2)


def ours(population, subjects=24, seed=0, **settings):
    return simulate(Design.from_config({"games": 4, **settings}), population, subjects, seed)


@pytest.mark.parametrize(
    ("race", "kinds"),
    [
        (FREE, alike(noise=7)),
        (FREE, alike(noise=6, uniform=True)),
        (FREE, alike("redrawn", noise=6)),
        (FREE, LOGIT),
        (FREE, [alike(), LOGIT] * 24),
        (FREE, alike(lapses=0.05)),
        (FREE, alike("logit", precision=200, lapses=0.05)),
        (COMMIT, alike(noise=7)),
        (COMMIT, LOGIT),
        (COMMIT, alike(lapses=0.05)),
    ],
)
def test_noise_of_any_kind_is_no_bias(race, kinds):
    result = only(played(race, kinds))
    assert (result["verdict"], result["set_aside"]) == ("none", ())
    assert result["bias"].high - result["bias"].low < 5


@pytest.mark.parametrize(
    ("race", "kind"),
    [
        (FREE, alike(bias=4)),
        (FREE, alike(bias=-4)),
        (FREE, alike("redrawn", bias=4)),
        (FREE, alike(bias=4, lapses=0.05)),
        (COMMIT, alike(bias=4)),
        (PLAN, alike(bias=3)),
        (Race(die=(0, 0, 3, 4, 5, 6)), alike(bias=3)),
        (Race(method="commit", die=(0, *range(2, 11))), alike(bias=3)),
    ],
)
def test_a_true_bias_is_found_and_sized(race, kind):
    result = only(played(race, kind))
    assert result["verdict"] == ("cautious" if kind.bias > 0 else "bold")
    assert result["bias"].estimate == pytest.approx(kind.bias, abs=0.5)
    assert result["rules"]["equilibrium"].estimate > 0.9


@pytest.mark.parametrize("race", [FREE, COMMIT, PLAN])
@pytest.mark.parametrize(("tracking", "rule"), [(0, "fixed aim"), (0.5, "partial tracking")])
def test_an_aim_that_does_not_follow_the_equilibrium_is_sized(race, tracking, rule):
    kinds = {alike(tracking=tracking, aim=18): 1}
    study = calibration_subjects.play(race, kinds, 24, Random(0), games=6)
    result = only(study.log.assign(treatment="t"))
    assert result["bias"].estimate == pytest.approx(study.bias, abs=0.4)
    assert result["shortfall"].estimate == pytest.approx(result["bias"].estimate, abs=0.1)
    assert result["tracking"].low < tracking < result["tracking"].high < tracking + 0.1
    assert result["rules"][rule].estimate > 0.9


def test_an_aim_past_the_goal_makes_nobody_bold():
    result = only(played(FREE, holding_at(26), games=10))
    assert result["bias"].high < 0 <= result["bias_up_to_goal"].high
    assert result["verdict"] == "none"


def test_holding_at_16_and_committing_to_five_dice_is_the_papers_effect():
    contrast = contrast_in(played(FREE, holding_at(16)), played(COMMIT, holding_at(20)))
    assert contrast["verdict"] == "second"
    assert contrast["bias"].estimate == pytest.approx(-2.5, abs=0.7)


def test_the_same_number_of_dice_is_a_fixed_count_and_the_same_aim_by_both_methods():
    found = estimate(pd.concat([played(race, counting(5)) for race in (FREE, COMMIT)]))
    free, commit = found.treatments["free-roll"], found.treatments["commit"]
    assert free["rules"]["fixed count"].estimate == pytest.approx(1, abs=0.05)
    assert free["effects"]["per_roll"].estimate == pytest.approx(4, abs=0.2)
    assert [commit["rules"][name].estimate for name in ("fixed count", "fixed aim")] == [0, 1]
    assert "cannot be told from a fixed aim" in commit["notes"][0]
    aims = found.tables["subjects"].groupby("treatment")["aim"].mean()
    assert aims.tolist() == pytest.approx([20, 20], abs=0.3)


def test_each_subject_of_a_mixed_population_gets_their_rule_and_bias():
    people = [alike(bias=3), alike(tracking=0, aim=16), counting(4), GUESSER] * 6
    found = estimate(played(FREE, people, games=10))
    subjects = found.tables["subjects"]
    assert subjects["rule"].tolist() == [people[int(n)].rule for n in subjects["participant"]]
    biases = subjects.groupby("rule")["bias"].mean()
    assert biases["equilibrium"] == pytest.approx(3, abs=0.6) and isnan(biases["random"])
    true = {person.rule: 0.25 for person in people} | {"partial tracking": 0, "keep pace": 0}
    shares = {rule: s.estimate for rule, s in found.treatments["free-roll"]["rules"].items()}
    assert shares == pytest.approx(true, abs=0.02)
    assert found.tables["variants"]["share"].sum() == pytest.approx(1)


@pytest.mark.parametrize("race", [FREE, COMMIT])
@pytest.mark.parametrize(("count", "short"), [(1, 0), (2, 4)])
def test_guessers_are_named_and_do_not_decide_the_verdict(race, count, short):
    result = only(played(race, [GUESSER] * count + [alike(bias=short)] * (48 - count)))
    assert result["set_aside"] == ("0", "1")[:count]
    assert "no aim: 0" in result["notes"][0]
    assert result["verdict"] == ("cautious" if short else "none")
    assert short - 1.5 < result["bias"].low < short < result["bias"].high < short + 1.5


def test_simulated_guessers_are_found():
    log = ours(Population(guessers=0.05), 48, seed=1, games=10)
    holds = log[log["turn_total"].between(2, 6) & (log["action"] == "hold")]["participant"]
    guessers = holds.value_counts().loc[lambda counts: counts > 20].index
    assert set(only(log)["set_aside"]) == set(guessers) != set()


def test_noise_alone_gives_the_papers_contrast_in_shortfall_but_not_in_bias():
    found = estimate(pd.concat([played(race, LOGIT) for race in (FREE, COMMIT)]))
    (contrast,) = found.contrasts([("commit", "free-roll")])
    assert contrast["shortfall"].high < -4
    assert contrast["verdict"] == contrast["interior_verdict"] == "none"
    assert 0.6 < found.treatments["free-roll"]["interior_share"] < 0.85
    assert len(found.tables["subjects"]) == 96
    check = found.tables["fit_check"].query("choices > 400")
    assert (check["fitted"] - check["observed"]).abs().max() < 0.06
    commonest = max(found.treatments["free-roll"]["variants"], key=lambda each: each["share"])
    assert commonest["precision"] == pytest.approx(100, rel=0.15)


def test_the_order_of_rows_does_not_matter():
    log = ours(Population(bias=2, bias_spread=2))
    shuffled = only(log.sample(frac=1, random_state=0))["bias"]
    assert vars(shuffled) == pytest.approx(vars(only(log)["bias"]))


@pytest.mark.parametrize("method", ["free-roll", "commit"])
@pytest.mark.parametrize(("players", "goal"), [(2, 100), (3, 50), (2, 30)])
def test_equilibrium_players_have_no_shortfall(method, players, goal):
    result = only(ours(Population("equilibrium"), method=method, players=players, goal=goal))
    assert result["shortfall"].estimate == result["bias"].estimate == 0
    assert result["verdict"] == "none"


@pytest.mark.parametrize("method", ["free-roll", "commit"])
def test_a_steady_shortfall_without_noise_is_found(method):
    result = only(ours(Population(bias=4, noise=0), method=method))
    assert result["shortfall"].estimate == pytest.approx(4, abs=0.3)
    assert result["verdict"] == "cautious"
    assert ("too regular" in " ".join(result["notes"])) == (method == "commit")


@pytest.mark.parametrize("method", ["free-roll", "commit"])
def test_a_rule_of_thumb_is_judged_by_its_shortfall(method):
    result = only(ours(Population("hold at 15"), method=method))
    assert result["bias"] == result["shortfall"]
    assert result["verdict"] == "cautious"


@pytest.mark.parametrize("seed", range(4))
def test_a_rule_of_thumb_that_no_model_explains_is_still_judged(seed):
    result = only(ours(Population("hold at 8"), 8, seed, goal=30))
    assert result["bias"] == result["shortfall"]
    assert result["verdict"] == "cautious"


@pytest.mark.parametrize(
    ("population", "subjects", "reason"),
    [
        (Population(bias=8), 4, "Too few independent groups"),
        (Population("hold at 200"), 12, "Nobody ever held"),
        (Population("hold at 2"), 12, "Nobody ever rolled on"),
        (Population("random"), 24, "better than chance"),
        (Population(lapses=1), 24, "better than chance"),
    ],
)
def test_data_that_can_say_nothing_get_a_reason_and_no_verdict(population, subjects, reason):
    result = only(ours(population, subjects))
    assert result["verdict"] == "none"
    assert isnan(result["bias"].low)
    assert reason in " ".join(result["notes"])


@pytest.mark.parametrize("method", ["free-roll", "commit"])
@pytest.mark.parametrize("moves", [1, 2, 5, 20])
def test_a_few_moves_of_each_game_give_an_answer(method, moves):
    log = ours(Population(), 8, games=1, method=method).groupby("game").head(moves)
    result = only(log, details=True)
    assert result["verdict"] == "none"
    assert result["notes"]


def test_a_treatment_without_an_interval_leaves_the_contrast_open():
    contrast = contrast_in(played(FREE, [alike(bias=8)] * 4, 2), played(COMMIT, alike(), 2))
    assert contrast["verdict"] == "none"
    assert "free-roll has no interval" in contrast["notes"][0]
