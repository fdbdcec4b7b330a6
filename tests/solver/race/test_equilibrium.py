from itertools import product

import numpy as np
import pytest

from solver import JrgError, Race, solve
from solver.race import equilibrium, schedule
from solver.race.certificate import certify
from solver.race.equilibrium import find_equilibrium
from solver.race.rules import RaceState
from tests.solver.race.by_rules import outcomes
from tests.solver.race.plain import plain_win


@pytest.mark.parametrize(
    "race",
    [
        Race(2, 1),
        Race(2, 70),
        Race(3, 41),
        Race(4, 7),
        Race(8, 3),
        Race(2, 70, "commit", 19),
        Race(2, 20, "commit", 1),
        Race(3, 25, "commit", 4),
        Race(5, 7, "commit", 2),
        Race(8, 4, "commit", 2),
    ],
    ids=str,
)
def test_every_value_matches_plain_value_iteration(race):
    np.testing.assert_allclose(solve(race).win, plain_win(race), rtol=0, atol=1e-12)


@pytest.mark.parametrize("race", [Race(2, 100), Race(3, 62), Race(3, 30, "commit", 4)], ids=str)
def test_action_values_are_what_the_rules_lead_to(race):
    solution, chance = solve(race), np.random.default_rng(1)

    def value(state, seat):
        if race.winners(state):
            return race.winners(state) == (seat,)
        if state.turn_total:
            return max(solution.action_values(state.from_mover, state.turn_total).values())
        return solution.win[state.from_mover][(seat - state.mover) % race.players]

    for _ in range(40):
        scores = tuple(chance.integers(race.goal, size=race.players).tolist())
        seat = int(chance.integers(race.players))
        total = 0 if race.method == "commit" else int(chance.integers(race.goal - scores[seat]))
        state = RaceState(scores, seat, total)
        expected = {
            move: sum(p * value(after, seat) for after, p in outcomes(race, state, move).items())
            for move in race.legal_moves(state, seat)
        }
        assert solution.action_values(state.from_mover, total) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("race", [Race(3, 62), Race(3, 60, "commit")], ids=str)
def test_every_equilibrium_is_certified_and_they_part_only_where_flagged(race):
    first, *others = solve(race).equilibria()
    assert first.mixes and others
    for other in others:
        assert other.exploitability < 1e-12
        apart = np.argwhere(np.abs(first.win - other.win).max(axis=-1) > 1e-12)
        assert first.flagged(apart[apart.sum(axis=1).argmax()][None])[0]


@pytest.mark.parametrize("race", [Race(3, 62), Race(3, 60, "commit")], ids=str)
def test_a_mixer_randomises_at_one_point_between_moves_that_tie(race):
    solution = solve(race)
    for scores in solution.mixes:
        totals = [0] if race.method == "commit" else range(race.goal - scores[0])
        (total,) = [t for t in totals if len(solution.policy(scores, t)) > 1]
        values = solution.action_values(scores, total)
        played = [values[move] for move in solution.policy(scores, total)]
        assert played == pytest.approx([max(values.values())] * 2, abs=1e-13)


def test_seats_that_see_the_same_scores_share_a_mixture():
    assert 0 < find_equilibrium(Race(4, 60)).mixes[16, 0, 16, 0] < 1


def test_commitments_that_are_far_apart_are_both_found():
    assert find_equilibrium(Race(3, 93, "commit")).counts[55, 63, 0] == 2


def test_equilibria_are_ranked_by_their_risk_of_busts():
    race = Race(3, 60, "commit")
    solutions = solve(race).equilibria()
    for a, b, c in solutions[0].counts:
        cycle = [(a, b, c), (b, c, a), (c, a, b)]
        busts = 1 - (5 / 6) ** np.arange(1, race.max_dice + 1)
        risks = [(each.dice_chances(cycle) @ busts).sum() for each in solutions]
        assert np.diff(risks).min() > -1e-8


@pytest.mark.parametrize(("threads", "tile"), [(2, 1000), (5, 1000), (3, 100), (1, 10**6)])
def test_the_result_is_the_same_on_any_threads_and_tiles(threads, tile, monkeypatch):
    race = Race(3, 70)
    alone = find_equilibrium(race, threads=1)
    same_tiles = tile == schedule.TILE
    monkeypatch.setattr(schedule, "TILE", tile)
    shared = find_equilibrium(race, threads=threads)
    assert alone.mixes and alone.counts
    assert shared.counts == alone.counts
    assert shared.mixes == pytest.approx(alone.mixes, rel=0, abs=0 if same_tiles else 1e-9)
    assert np.abs(shared.win - alone.win).max() <= (0 if same_tiles else 1e-13)


@pytest.mark.parametrize("race", [Race(2, 70), Race(3, 23), Race(4, 13), Race(6, 5)], ids=str)
def test_each_cycle_is_visited_once_after_all_that_it_leads_to(race):
    order = []
    schedule.sweep(race, lambda cycles: order.extend(map(tuple, cycles.tolist())))
    cycles = [{each[seat:] + each[:seat] for seat in range(race.players)} for each in order]
    when = {scores: index for index, cycle in enumerate(cycles) for scores in cycle}
    assert sum(map(len, cycles)) == len(when) == race.goal**race.players
    for scores in product(range(race.goal - 1), *[range(race.goal)] * (race.players - 1)):
        assert when[scores] > when[scores[0] + 1, *scores[1:]]


def test_the_certificate_sees_a_mixture_played_as_a_pure_strategy():
    solution = solve(Race(3, 62))
    assert certify(solution.race, lambda s: solution.strategy(s).round(), solution.win) > 1e-6


def test_a_search_that_goes_wrong_is_never_passed_off_as_an_equilibrium(monkeypatch):
    def slightly_wrong(*arguments):
        found = find_equilibrium(*arguments)
        found.win[11, 3, 1] += 1e-8
        return found

    monkeypatch.setattr(equilibrium, "find_equilibrium", slightly_wrong)
    with pytest.raises(JrgError, match="no equilibrium"):
        solve(Race(2, 40), cache=False)


@pytest.mark.parametrize("wrong", [np.nan, np.inf, -1.0])
def test_the_certificate_fails_a_claim_that_is_no_probability(wrong):
    solution = solve(Race(2, 40))
    claim = solution.win.copy()
    claim[39, 39, 0] = wrong
    assert not certify(solution.race, solution.strategy, claim) < 0.1
