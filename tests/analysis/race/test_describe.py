import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from analysis import measure_bias
from analysis.race import describe
from analysis.race.learning import standard_regressions
from analysis.race.simulation import Population, simulate
from design.configs import load_design
from solver import Race, solve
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


def test_wins_by_seat_count_finished_games_only():
    log = play(Race(3, 20), games=10)
    cut = log[(log["game"] != "g0-0") | (log.index == 0)]
    winners = (cut.drop_duplicates("game", keep="last")["turn"][1:] - 1) % 3
    for frame in (cut, cut.drop(columns="faces")):
        wins = describe.wins_by_seat(measure_bias(frame).decisions)
        assert list(wins["won"]) == pytest.approx(list(np.bincount(winners) / 19))
        assert list(wins["predicted"]) == pytest.approx(solve(Race(3, 20)).start)


def test_dice_situations_and_times():
    log = play(COMMIT, "hold at 8", games=5).assign(seconds=lambda log: log["turn"])
    choices = measure_bias(log).choices
    dice = describe.dice_chosen(choices)
    assert set(dice["best"] + dice["extra"]) == {2}
    situations = describe.by_situation(choices).set_index("situation")
    ahead = choices[choices["score"] >= choices["rival_1"] + 10]
    assert situations.loc["ahead", "too_cautious"] == pytest.approx(ahead["too_cautious"].mean())
    assert situations.loc["after a bust", "turns"] == choices["after_bust"].sum()
    times = describe.decision_times(choices).set_index("error")
    assert times.loc[True, "median"] == choices.query("loss > 0")["turn"].median()
    assert describe.losses(choices)["loss"][0] == pytest.approx(choices["loss"].sum() / 20)


def test_planted_learning_is_found():
    design = load_design("commit", changes={"games": 3})
    logs = [
        simulate(design, Population(bias=8 - 2 * number), 48, seed=number)
        .astype({"game": str})
        .assign(game_number=number, game=lambda log: log["game_number"].astype(str) + log["game"])
        for number in (1, 2, 3)
    ]
    fit = standard_regressions(measure_bias(pd.concat(logs)).choices).iloc[0]
    assert fit["per_game"] == pytest.approx(-2, abs=0.35)
    assert fit["after_bust_low"] < 0 < fit["after_bust_high"]


def test_subjects_who_differ_show_no_effect_of_a_bust():
    fit = standard_regressions(study("commit", Population(bias_spread=6), goal=50).choices).iloc[0]
    assert fit["after_bust_low"] < 0 < fit["after_bust_high"]


def test_nothing_beats_equilibrium_subjects(perfect):
    row = perfect.rivals.iloc[0]
    assert list(row[["biased", "equilibrium", "best_reply"]]) == pytest.approx([0.5] * 3, abs=1e-3)
    assert abs(row["reply_shortfall"]) < 0.5


@pytest.mark.parametrize("config", ["two_players", "commit", "three_players"])
def test_the_figures_against_steady_subjects_are_those_of_their_true_strategy(config):
    population = Population(bias=4, noise=0)
    race = load_design(config, changes={"goal": 40}).treatments[0].game.rules
    row = study(config, population, goal=40).rivals.iloc[0]

    def true(scores):
        rng = np.random.default_rng(0)
        return population.plans(
            race, scores, population.traits(np.zeros(len(scores), int), rng), rng
        )

    seats = range(race.players)
    replies = [best_response(race, [true] * race.players, seat).start for seat in seats]
    profiles = [["equilibrium" if k == seat else true for k in seats] for seat in seats]
    wins = [win_probabilities(race, profiles[seat])[seat] for seat in seats]
    assert row["best_reply"] == pytest.approx(np.mean(replies), abs=1e-6)
    assert row["equilibrium"] == pytest.approx(np.mean(wins), abs=1e-6)
    assert row["biased"] == pytest.approx(1 / race.players, abs=0.02)
    assert row["cost_of_bias"] > 0.01
