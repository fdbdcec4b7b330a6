import numpy as np
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from analysis import measure_bias
from analysis.race import describe
from analysis.simulation import Population, simulate
from design.configs import load_design
from solver import solve
from solver.race.profiles import best_response, win_probabilities
from tests.analysis.race.played import COMMIT, play


def study(config, population, subjects=48, **changes):
    return measure_bias(simulate(load_design(config, changes=changes), population, subjects))


@pytest.fixture(scope="module")
def perfect():
    return study("two_players", Population("equilibrium"), 100, goal=50)


def test_equilibrium_players_follow_the_equilibrium_s_curves(perfect):
    rates = describe.hold_rates(perfect.choices)
    assert list(rates["hold"]) == list(rates["equilibrium"])
    assert set(rates.query("distance < 0")["hold"]) == {0}
    curve = describe.survival(perfect.decisions).query("at_risk > 200")
    assert curve["equilibrium"].min() < 0.8
    assert list(curve["observed"]) == pytest.approx(list(curve["equilibrium"]), abs=0.04)


def test_the_survival_curve_is_kaplan_and_meier_s(perfect):
    ends = perfect.decisions.drop_duplicates(["game", "turn"], keep="last")
    expected = SurvfuncRight(ends["turn_total"], ends["action"] == "hold")
    curve = describe.survival(perfect.decisions)["observed"]
    assert list(curve[expected.surv_times]) == pytest.approx(list(expected.surv_prob))


def test_dice_situations_and_times():
    log = play(COMMIT, "hold at 8", games=5).assign(seconds=lambda log: log["turn"])
    choices = measure_bias(log).choices
    assert set(describe.options_chosen(choices)["named"]) == {2}
    situations = describe.by_situation(describe.with_fitted(choices, choices)).set_index(
        "situation"
    )
    ahead = choices[choices["score"] >= choices["rival_1"] + 10]
    assert situations.loc["ahead", "too_cautious"] == pytest.approx(ahead["too_cautious"].mean())
    assert situations.loc["after a bust", "turns"] == choices["after_bust"].sum()
    times = describe.decision_times(choices).set_index("error")
    assert times.loc[True, "median"] == choices.query("loss > 0")["turn"].median()
    assert describe.losses(choices)["loss"][0] == pytest.approx(choices["loss"].sum() / 20)


@pytest.mark.parametrize("config", ["two_players", "commit"])
def test_the_model_accounts_for_the_errors_of_subjects_with_no_memory(config):
    results = study(config, Population("fixed aim", aim=18), goal=50)
    table = next(each.data for each in results.report().figures if each.name == "situations")
    assert np.ptp(table["too_cautious"]) > 0.1
    for error in ("too_cautious", "too_bold"):
        assert list(table[f"{error}_fitted"]) == pytest.approx(list(table[error]), abs=0.05)


def test_nothing_beats_equilibrium_subjects(perfect):
    row = perfect.rivals.iloc[0]
    assert list(row[["biased", "equilibrium", "best_reply"]]) == pytest.approx([0.5] * 3, abs=1e-3)
    assert abs(row["reply_shortfall"]) < 0.5


@pytest.mark.parametrize("config", ["two_players", "commit", "three_players"])
def test_the_figures_against_steady_subjects_are_those_of_their_true_strategy(config):
    population = Population(bias=4, noise=0)
    race = load_design(config, changes={"goal": 40}).treatments[0].game.race
    row = study(config, population, goal=40).rivals.iloc[0]

    def true(scores):
        option = np.maximum(solve(race).best_options(scores) - 4 / race.turns.step, 1)[:, None]
        return 1.0 * (race.turns.options == option if race.turns.lottery else range(40) >= option)

    seats = range(race.players)
    replies = [best_response(race, [true] * race.players, seat).start for seat in seats]
    profiles = [["equilibrium" if k == seat else true for k in seats] for seat in seats]
    wins = [win_probabilities(race, profiles[seat])[seat] for seat in seats]
    assert row["best_reply"] == pytest.approx(np.mean(replies), abs=1e-6)
    assert row["equilibrium"] == pytest.approx(np.mean(wins), abs=1e-6)
    assert row["biased"] == pytest.approx(1 / race.players, abs=0.02)
    assert row["cost_of_bias"] > 0.01
