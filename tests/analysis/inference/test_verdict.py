from itertools import cycle
from math import isnan

import pandas as pd
import pytest

from analysis.race.inference import estimate
from analysis.simulation import Population, simulate
from design import Design
from solver import Race
from tests.analysis.inference.outsiders import (
    COMMIT,
    FREE,
    PLAN,
    aiming,
    among,
    best_points,
    counting,
    either,
    holding_at,
    lapsing,
    logit,
    mean_shortfall,
    played,
    rounding_down,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def only(log):
    (result,) = estimate(log, details=False).treatments
    return result


def ours(population, subjects=24, seed=0, **settings):
    return simulate(Design.from_config({"games": 4, **settings}), population, subjects, seed)


@pytest.mark.parametrize(
    ("race", "kind", "basis"),
    [
        (FREE, aiming(noise=7), "threshold"),
        (FREE, aiming(noise=6, shape="uniform"), "threshold"),
        (FREE, rounding_down(), "threshold"),
        (FREE, aiming(noise=6, each_choice=True), "redrawn"),
        (FREE, logit(100), "logit"),
        (FREE, either(aiming(), logit(100)), "mixture"),
        (FREE, lapsing(aiming(), 0.05), "lapses"),
        (FREE, lapsing(logit(200), 0.05), "lapses"),
        (COMMIT, aiming(noise=7), "threshold"),
        (COMMIT, logit(100), "logit"),
        (COMMIT, lapsing(aiming(), 0.05), "lapses"),
    ],
)
def test_noise_of_any_kind_is_recognised_and_is_no_bias(race, kind, basis):
    (result,) = estimate(played(race, kind)).treatments
    assert (result.comparison.basis, result.set_aside) == (basis, ())
    assert result.verdict == "none"
    assert result.bias.high - result.bias.low < 5


@pytest.mark.parametrize(
    ("race", "kind", "short"),
    [
        (FREE, aiming(4), 4),
        (FREE, aiming(-4), -4),
        (FREE, aiming(4, each_choice=True), 4),
        (FREE, lapsing(aiming(4), 0.05), 4),
        (COMMIT, aiming(4), 4),
    ],
)
def test_a_true_bias_is_found_and_sized(race, kind, short):
    result = only(played(race, kind))
    assert result.verdict == ("cautious" if short > 0 else "bold")
    assert result.bias.estimate == pytest.approx(short, abs=0.5)


@pytest.mark.parametrize(
    "race",
    [PLAN, Race(die=(0, 0, 3, 4, 5, 6)), Race(method="commit", die=(0, *range(2, 11)))],
    ids=["plan", "two busts", "ten faces"],
)
def test_a_bias_comes_back_by_plan_and_with_other_dice(race):
    result = only(played(race, aiming(3)))
    assert result.bias.estimate == pytest.approx(3, abs=0.5)
    assert result.rules["equilibrium"].estimate > 0.9


@pytest.mark.parametrize("race", [FREE, COMMIT, PLAN])
@pytest.mark.parametrize(("tracking", "rule"), [(0, "fixed aim"), (0.5, "partial tracking")])
def test_an_aim_that_does_not_follow_the_equilibrium_is_sized(race, tracking, rule):
    def aim(race, scores):
        return tracking * best_points(race, scores) + (1 - tracking) * 18

    log = played(race, aiming(aim=aim))
    result = only(log)
    assert result.bias.estimate == pytest.approx(mean_shortfall(race, log, aim), abs=0.4)
    assert result.shortfall.estimate == pytest.approx(result.bias.estimate, abs=0.1)
    assert result.tracking.low < tracking < result.tracking.high < tracking + 0.1
    assert result.rules[rule].estimate > 0.9


def test_holding_at_16_and_committing_to_five_dice_is_the_papers_effect():
    logs = [played(FREE, holding_at(16)), played(COMMIT, holding_at(20))]
    (contrast,) = estimate(pd.concat(logs), details=False).contrasts
    assert contrast.verdict == "second"
    assert contrast.bias.estimate == pytest.approx(-2.5, abs=0.5)


def test_the_same_number_of_dice_is_a_fixed_count_and_the_same_aim_by_both_methods():
    found = estimate(pd.concat([played(race, counting(5)) for race in (FREE, COMMIT)]))
    free, commit = found.treatment("free-roll"), found.treatment("commit")
    assert free.rules["fixed count"].estimate == pytest.approx(1, abs=0.05)
    assert free.effects["per_roll"].estimate == pytest.approx(4, abs=0.2)
    assert (commit.rules["fixed count"].estimate, commit.rules["fixed aim"].estimate) == (0, 1)
    assert "cannot be told from a fixed aim" in commit.notes[0]
    assert found.subjects.groupby("treatment")["aim"].mean().tolist() == pytest.approx(
        [20, 20], abs=0.3
    )


def test_each_subject_of_a_mixed_population_gets_their_rule_and_bias():
    kinds = {
        "equilibrium": aiming(3),
        "fixed aim": aiming(aim=lambda race, scores: 16),
        "fixed count": counting(4),
        "random": lapsing(aiming(), 1),
    }
    order = cycle(kinds.values())
    found = estimate(played(FREE, lambda race, chance: next(order)(race, chance), 12, games=10))
    number = found.subjects["participant"].str[1:].str.split("-", expand=True).astype(int)
    truth = [list(kinds)[k] for k in (2 * number[0] + number[1]) % 4]
    assert found.subjects["rule"].tolist() == truth
    biases = found.subjects.groupby("rule")["bias"].mean()
    assert biases["equilibrium"] == pytest.approx(3, abs=0.6) and isnan(biases["random"])
    unused = {"partial tracking": 0, "keep pace": 0}
    shares = {name: share.estimate for name, share in found.treatments[0].rules.items()}
    assert shares == pytest.approx(dict.fromkeys(kinds, 0.25) | unused, abs=0.02)
    assert found.variants["share"].sum() == pytest.approx(1)


@pytest.mark.parametrize("race", [FREE, COMMIT])
@pytest.mark.parametrize(("count", "short"), [(1, 0), (2, 4)])
def test_guessers_are_named_and_do_not_decide_the_verdict(race, count, short):
    result = only(played(race, among(aiming(short), lapsing(aiming(), 1), count)))
    assert result.set_aside == ("p0-0", "p1-0")[:count]
    assert "p0-0" in result.notes[0]
    assert result.verdict == ("cautious" if short else "none")
    assert short - 1.5 < result.bias.low < short < result.bias.high < short + 1.5


def test_simulated_guessers_are_found():
    log = ours(Population(guessers=0.05), 48, seed=1, games=10)
    holds = log[log["turn_total"].between(2, 6) & (log["action"] == "hold")]["participant"]
    guessers = holds.value_counts().loc[lambda counts: counts > 20].index
    assert set(only(log).set_aside) == set(guessers) != set()


def test_noise_alone_gives_the_papers_contrast_in_shortfall_but_not_in_bias():
    result = estimate(pd.concat([played(race, logit(100)) for race in (FREE, COMMIT)]))
    (contrast,) = result.contrasts
    assert contrast.treatments == ("commit", "free-roll")
    assert contrast.shortfall.high < -4
    assert contrast.verdict == contrast.interior_verdict == "none"
    assert 0.6 < result.treatment("free-roll").interior_share < 0.85
    assert len(result.subjects) == 96
    check = result.fit_check.query("choices > 200")
    assert (check["fitted"] - check["observed"]).abs().max() < 0.06
    free = result.treatment("free-roll")
    assert (free.comparison.better, free.comparison.logit_share) == ("logit", pytest.approx(1))
    assert free.fits["logit"].noise == pytest.approx(90, rel=0.15)


def test_the_order_of_rows_does_not_matter():
    log = ours(Population(bias=2, bias_spread=2))
    shuffled = only(log.sample(frac=1, random_state=0)).bias
    assert vars(shuffled) == pytest.approx(vars(only(log).bias))


@pytest.mark.parametrize("method", ["free-roll", "commit"])
@pytest.mark.parametrize(("players", "goal"), [(2, 100), (3, 50), (2, 30)])
def test_equilibrium_players_have_no_shortfall(method, players, goal):
    result = only(ours(Population("equilibrium"), method=method, players=players, goal=goal))
    assert result.shortfall.estimate == result.bias.estimate == 0
    assert result.verdict == "none"


@pytest.mark.parametrize("method", ["free-roll", "commit"])
def test_a_steady_shortfall_without_noise_is_found(method):
    result = only(ours(Population(bias=4, noise=0), method=method))
    assert result.shortfall.estimate == pytest.approx(4, abs=0.3)
    assert result.verdict == "cautious"
    assert ("too regular" in " ".join(result.notes)) == (method == "commit")


@pytest.mark.parametrize("method", ["free-roll", "commit"])
def test_a_rule_of_thumb_is_judged_by_its_shortfall(method):
    result = only(ours(Population("hold at 15"), method=method))
    assert result.bias == result.shortfall
    assert result.verdict == "cautious"


@pytest.mark.parametrize("seed", range(4))
def test_a_rule_of_thumb_that_no_model_explains_is_still_judged(seed):
    result = only(ours(Population("hold at 8"), 8, seed, goal=30))
    assert result.bias == result.shortfall
    assert result.verdict == "cautious"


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
    assert result.verdict == "none"
    assert isnan(result.bias.low)
    assert reason in " ".join(result.notes)


@pytest.mark.parametrize("method", ["free-roll", "commit"])
@pytest.mark.parametrize("moves", [1, 2, 5, 20])
def test_a_few_moves_of_each_game_give_an_answer(method, moves):
    log = ours(Population(), 8, games=1, method=method).groupby("game").head(moves)
    (result,) = estimate(log).treatments
    assert result.verdict == "none"
    assert result.notes


def test_a_treatment_without_an_interval_leaves_the_contrast_open():
    few, many = played(FREE, aiming(8), pairs=2, games=2), played(COMMIT, aiming(), games=2)
    (contrast,) = estimate(pd.concat([few, many])).contrasts
    assert contrast.verdict == "none"
    assert "free-roll has no interval" in contrast.notes[0]
