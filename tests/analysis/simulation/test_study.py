from decimal import Decimal
from random import Random

import numpy as np
import pandas as pd
import pytest

from analysis import measure_bias
from analysis.simulation import Population, simulate
from analysis.simulation.study import run_study
from design import Design, load_design
from solver import Race, solve
from solver.errors import InputError
from solver.race.rules import HOLD, commit
from tests.analysis.race import played


def design(**settings):
    return Design.from_config({"goal": 30, "games": 4, **settings})


def faces(dice, total):
    """Some dice that give this total, which is 0 for a bust."""
    if not total:
        return [1] * dice
    return [total // dice + (k < total % dice) for k in range(dice)]


@pytest.mark.parametrize("method", ["free-roll", "commit"])
@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("model", ["threshold", "logit", "redrawn", "keep pace", "random"])
def test_every_move_replays_through_the_rules(method, players, model):
    race = Race(players, 30, method)
    log = simulate(design(method=method, players=players), Population(model, lapses=0.1), 6)
    assert log["game"].nunique() == 4 * 6 // players
    for _, moves in log.groupby("game"):
        state = race.start()
        for row in moves.itertuples():
            rivals = [getattr(row, f"rival_{k}") for k in range(1, players)]
            assert (row.score, *rivals) == state.from_mover
            assert (row.turn, row.turn_total) == (state.turn, state.turn_total)
            move = commit(row.dice) if method == "commit" else row.action
            dice = race.dice_needed(state, move)
            state = race.apply(state, state.mover, move, faces(dice, row.rolled))
        assert race.winners(state)


@pytest.mark.parametrize("method", ["free-roll", "commit"])
def test_equilibrium_players_win_as_often_as_the_solver_says(method):
    study = run_study(design(method=method, games=20), Population("equilibrium"), 1000, seed=1)
    wins = (study.arms[0].played.final_scores >= 30).mean(axis=0)
    assert wins == pytest.approx(solve(Race(2, 30, method)).start, abs=0.015)


def test_people_meet_only_their_matching_group_and_move_first_equally_often():
    log = simulate(design(matching_group=4), subjects=10)
    assert log.groupby("cluster")["participant"].nunique().tolist() == [4, 4, 2]
    assert (log.groupby("participant")["cluster"].nunique() == 1).all()
    assert set(log.query("turn == 1").groupby("participant")["game"].nunique()) == {2}


def test_a_computer_rival_is_marked_and_is_not_paid():
    plan = design(opponent="computer", computer="hold at 10", prize=0)
    study = run_study(plan, Population(), 3, seed=0)
    computer = study.log().query("actor == 'computer' and turn_total > 0")
    assert ((computer["turn_total"] >= 10) == (computer["action"] == HOLD)).all()
    assert study.cost() == 3 * plan.show_up_fee


def test_the_cost_is_the_fees_and_a_prize_for_each_paid_game():
    settings = {"show_up_fee": "7.50", "prize": "2.25"}
    assert run_study(design(**settings), Population(), 8, 0).cost() == Decimal("96.00")
    one_game = run_study(design(**settings, paid_games=1), Population(), 400, 0).cost()
    assert float(one_game) / 400 == pytest.approx(7.5 + 2.25 / 2, abs=0.2)


def parts(**settings):
    listed = [{"label": "a", "method": "free-roll"}, {"label": "b", "method": "commit"}]
    return design(**{"parts": listed, "order": "counterbalanced", **settings})


@pytest.mark.parametrize(("order", "first"), [("fixed", [40, 40]), ("counterbalanced", [20, 20])])
def test_everyone_plays_every_part_in_their_groups_order(order, first):
    log = simulate(parts(order=order, matching_group=4, games=2), subjects=40)
    places = log.groupby(["cluster", "participant", "treatment"], observed=True)["part"].mean()
    places = places.unstack()
    assert len(places) == 40
    assert (places["a"] + places["b"] == 3).all()
    assert (places.groupby("cluster")["a"].nunique() == 1).all()
    assert [(places["a"] == 1).sum(), (places["b"] == 2).sum()] == first


@pytest.mark.parametrize(("part_spread", "correlation"), [(0, 1), (5, 0.5)])
def test_a_person_keeps_their_traits_from_part_to_part(part_spread, correlation):
    people = {"a": Population(bias=4, bias_spread=5), "b": Population(bias_spread=5)}
    study = run_study(parts(opponent="computer", games=1), people, 400, 0, part_spread)
    first, second = (pd.Series(a.played.bias).groupby(a.played.game).mean() for a in study.arms)
    assert first.corr(second) == pytest.approx(correlation, abs=0.1)
    assert (first - second).mean() == pytest.approx(4, abs=0.01 + part_spread / 5)


def test_parts_pay_one_fee_and_may_draw_games_from_them_all():
    assert run_study(parts(), Population(), 8, 0).cost() == 8 * (5 + 4)
    one_game = run_study(parts(paid_games=1, prize=2), Population(), 200, 0).cost()
    assert float(one_game) / 200 == pytest.approx(5 + 1, abs=0.2)


def test_every_treatment_is_logged_and_passes_the_audit():
    treatments = {
        "plan": {"method": "plan"},
        "stated": {"stated_plan": True, "show_next_die": True},
        "die": {"method": "commit", "die": [0, 0, 3, 4, 5, 6]},
    }
    log = simulate(design(treatments=treatments, opponent="computer"), subjects=2)
    own = log[log["actor"] == "simulated"]
    assert (own["plan"].notna() == (own["treatment"] != "die")).all()
    assert (own["next_face"].notna() == (own["action"] == HOLD)).all()
    assert set(own.query("treatment == 'die'")["die"]) == {"0 0 3 4 5 6"}
    assert len(measure_bias(log).decisions) == len(log)


@pytest.mark.parametrize("common", [False, True])
def test_common_dice_give_matched_tables_the_same_rolls(common):
    log = simulate(design(treatments={"a": {}, "b": {}}, common_dice=common), subjects=8)
    first, second = np.split(log.query("turn == 1 and turn_total == 0")["rolled"].to_numpy(), 2)
    assert (first == second).all() == common


@pytest.mark.parametrize("common", [False, True])
def test_common_dice_give_matched_subjects_the_same_seats_against_computers(common):
    against = design(treatments={"a": {}, "b": {}}, opponent="computer", common_dice=common)
    first, second = (arm.tables for arm in run_study(against, Population(), 24, 0).arms)
    assert (first == second).all() == common


def test_a_seed_fixes_the_study():
    first, again, other = (simulate(design(), seed=seed) for seed in (5, 5, 6))
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


def test_subjects_differ_as_much_as_asked():
    people = Population(bias=3, bias_spread=2, group_spread=1, noise_spread=0.4)
    traits = people.subjects(np.arange(20_000) // 2, np.random.default_rng(0))
    assert traits.level.mean() == pytest.approx(3, abs=0.1)
    assert np.cov(traits.level.reshape(-1, 2).T) == pytest.approx(
        np.array([[5, 1], [1, 5]]), abs=0.2
    )
    assert np.log(traits.noise).std() == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize("method", ["free-roll", "commit"])
def test_a_subject_who_plays_move_by_move_has_the_populations_bias(method):
    race, chance = Race(method=method), Random(0)
    log = pd.concat(
        played.play(race, Population(bias=4).draw(race, chance), 1, 6, seed=n, name=str(n))
        for n in range(8)
    )
    assert measure_bias(log).treatments["bias"][0] == pytest.approx(4, abs=0.6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Population("logti"), "Did you mean 'logit'"),
        (lambda: Population(noise=-1), "noise must be from 0"),
        (lambda: Population(bias=float("nan")), "bias must be"),
        (lambda: Population("hold at 20", bias=1), "cannot have a bias"),
        (lambda: simulate(design(), subjects=5), "multiple of 2"),
        (lambda: simulate(design(), subjects=10**9), "the limit is 200,000"),
        (lambda: simulate(design(), seed=-1), "seed"),
        (lambda: simulate(design(), {"other": Population()}), "Unknown treatment 'other'"),
        (lambda: simulate(load_design("coins")), "Only races"),
        (
            lambda: simulate(design(parts=[{"players": 2}, {"players": 3}]), None, 4),
            "multiple of 6",
        ),
        (lambda: simulate(parts(), part_spread=-1), "part_spread"),
        (
            lambda: simulate(design(method="commit", max_dice=100), Population("hold at 400"), 2),
            "hardly ever",
        ),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
