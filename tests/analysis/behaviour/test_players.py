from random import Random

import numpy as np
import pytest

from analysis.simulation import Population
from solver import Race
from solver.errors import InputError
from solver.rules import CHANCE
from tests.analysis.inference.simulated import simulated

METHODS = ("free-roll", "commit", "plan")
EVERYONE = Population.mix(
    {Population(model, lapses=0.1): 1 for model in ("logit", "fixed count", "keep pace", "random")}
)


@pytest.mark.parametrize("method", METHODS)
def test_every_simulated_move_replays_through_the_rules(method):
    race = Race(goal=30, method=method, max_dice=8, die=(3, 0, 3, 0, 3))
    for _, moves in simulated(race, EVERYONE, pairs=8, games=2).groupby("game"):
        state = race.start()
        for row in moves.itertuples():
            seen = (row.score, row.rival_1), row.turn, row.turn_total
            assert seen == (state.from_mover, state.turn, state.turn_total)
            assert row.rolled in (0, 3 * row.dice)
            faces = [1] * (row.dice - 1) + [1 if row.rolled else 2] * (row.dice > 0)
            if method == "plan":
                state = race.apply(state, state.mover, f"plan {row.plan}")
                for face in faces:
                    state = race.apply(state, CHANCE, "roll", [face])
            else:
                move = f"commit {row.dice}" if method == "commit" else row.action
                state = race.apply(state, state.mover, move, faces)
        assert race.winners(state)


def test_common_dice_give_the_same_games_by_methods_that_come_to_the_same():
    ends = [
        simulated(Race(method=method), Population("hold at 20"), seed=k, dice_seed=5)
        .drop_duplicates(["game", "turn"])["score"]
        .tolist()
        for k, method in enumerate(("free-roll", "plan"))
    ]
    assert ends[0] == ends[1]


@pytest.mark.parametrize(
    ("motive", "aims"),
    [
        ({"loss_aversion": 2}, [12, 24, 24]),
        ({"believed_odds": 2}, [12, 12, 12]),
        ({"gamblers_fallacy": 1 / 8}, [16, 24, 24]),
    ],
)
def test_each_explanation_moves_the_aim_by_its_own_methods(motive, aims):
    people = Population("fixed aim", aim=24, noise=0, **motive)
    for method, aim in zip(METHODS, aims, strict=True):
        log = simulated(Race(method=method, die=(0, 4, 4, 4, 4, 4)), people, 2, 2)
        stops = {
            "free-roll": log.query("action == 'hold'")["turn_total"],
            "commit": 4 * log["dice"],
            "plan": log["plan"],
        }
        assert set(stops[method]) == {aim}


def test_a_computer_player_remembers_its_bust_and_counts_its_dice():
    race, chance = Race(), Random(0)
    player = Population("fixed count", aim=12, noise=0, after_bust=4).draw(race, chance)
    state, thrown = race.start(), []
    for faces in ([2, 1], [1], [2, 2, 2], [1], [6, 6, 6, 6]):
        seat, count = state.mover, 0
        while state.mover == seat:
            move = player(state, seat, chance) if seat == 0 else "roll"
            state = race.apply(state, seat, move, faces[count : count + (move == "roll")])
            count += move == "roll"
        thrown.append(count)
    assert thrown[::2] == [2, 2, 3]


def test_a_mixture_has_its_shares_and_people_keep_their_traits_between_populations():
    groups = np.arange(4000) // 2

    def drawn(bias):
        parts = {Population(bias=bias, bias_spread=2): 3, Population("logit", bias=bias): 1}
        return Population.mix(parts).subjects(groups, np.random.default_rng(1))

    assert drawn(0).kind.mean() == pytest.approx(0.25, abs=0.03)
    assert drawn(3).level - drawn(0).level == pytest.approx(3)
    assert set(drawn(0).noise) == {4, 150}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Population("fixed am"), "Did you mean 'fixed aim'"),
        (lambda: Population("hold at 20", after_bust=1), "cannot have after_bust"),
        (lambda: Population(loss_aversion=0), "loss_aversion must be from"),
        (lambda: Population.mix({}), "shares"),
        (lambda: Population.mix({Population(): -1, Population("logit"): 2}), "shares"),
        (lambda: Population(bias=1, mixture=EVERYONE.mixture), "takes no settings"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
