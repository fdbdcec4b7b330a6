from random import Random

import numpy as np
import pytest

from solver import Race, solve
from solver.errors import InputError
from solver.race.profiles import best_response, exploitability, win_probabilities, wins_against
from solver.race.rules import ROLL, RaceState
from solver.race.strategies import NAMES, check_strategy, computer_player, named_strategy
from tests.solver.playthrough import play
from tests.solver.race.by_rules import Chain

SMALL = [
    Race(2, 16),
    Race(3, 8),
    Race(2, 14, "commit", 3),
    Race(4, 5, "commit", 2),
    Race(3, 7, "plan", die=(0, 0, 2, 3)),
]


def arbitrary(race, seed):
    """A strategy with other chances in every state."""
    chance, shape = np.random.default_rng(seed), (race.goal,) * race.players
    if race.turns.lottery:
        table = chance.dirichlet(np.ones(len(race.turns.options)), shape)
    else:
        table = chance.uniform(-0.5, 1.5, (*shape, race.goal)).clip(0, 1)
        table[..., 1] = 0  # No turn total is ever 1.
    return lambda scores: table[tuple(scores.T)]


@pytest.fixture(scope="module", params=SMALL, ids=str)
def chain(request):
    return Chain(request.param)


def test_any_profile_gets_the_chances_that_the_rules_give(chain):
    race, seats = chain.race, range(chain.race.players)
    profile = [arbitrary(race, seat) for seat in seats]
    expected = [chain.values(profile, seat)[0] for seat in seats]
    assert win_probabilities(race, profile) == pytest.approx(expected, abs=1e-12)


def test_one_strategy_against_another_from_each_seat(chain):
    race, seats = chain.race, range(chain.race.players)
    own, rivals = arbitrary(race, 0), arbitrary(race, 1)
    expected = [
        chain.values([own if s == seat else rivals for s in seats], seat)[0] for seat in seats
    ]
    assert wins_against(race, own, rivals) == pytest.approx(expected, abs=1e-12)


def test_the_best_response_is_the_best_that_the_rules_allow(chain):
    race = chain.race
    profile = [arbitrary(race, seat) for seat in range(race.players)]
    for seat in range(race.players):
        reply = best_response(race, profile, seat)
        best = chain.values(profile, seat, respond=True)[0]
        replying = [*profile[:seat], reply.strategy, *profile[seat + 1 :]]
        assert reply.start == pytest.approx(best, abs=1e-12)
        assert win_probabilities(race, replying)[seat] == pytest.approx(best, abs=1e-12)


def test_exploitability_is_the_most_gained_in_any_state(chain):
    race = chain.race
    table = arbitrary(race, 0)

    def strategy(scores):
        # Plays well where a 1 would have to be scored, which the chain never reaches.
        unreachable = (scores == 1).any(axis=1, keepdims=True)
        return np.where(unreachable, solve(race).strategy(scores), table(scores))

    profile = [strategy] * race.players
    gains = [
        (chain.values(profile, seat, respond=True) - chain.values(profile, seat)).max()
        for seat in range(race.players)
    ]
    assert exploitability(race, strategy) == pytest.approx(max(gains), abs=1e-7)


def test_the_certificate_exposes_holding_at_20():
    gain = best_response(Race(), ["hold at 20"] * 2).start
    gain -= win_probabilities(Race(), ["hold at 20"] * 2)[0]
    assert exploitability(Race(), "hold at 20") >= gain > 0.05
    assert exploitability(Race(), "equilibrium") < 1e-12


@pytest.mark.parametrize(
    ("method", "profile", "cause"),
    [
        ("free-roll", ["random"], "needs 2 strategies"),
        ("free-roll", "ab", "needs 2 strategies"),
        ("free-roll", ["random", "hold at twenty"], "Did you mean 'hold at 20'"),
        ("free-roll", [lambda s: np.zeros((len(s), 3))] * 2, "shape"),
        ("free-roll", [lambda s: np.full((len(s), 10), 1.5)] * 2, "from 0 to 1"),
        ("free-roll", [lambda s: np.full((len(s), 10), np.nan)] * 2, "from 0 to 1"),
        ("commit", [lambda s: np.full((len(s), 26), 0.5)] * 2, "sum to 1"),
    ],
)
def test_a_bad_profile_is_refused(method, profile, cause):
    with pytest.raises(InputError, match=cause):
        win_probabilities(Race(2, 10, method), profile)


@pytest.mark.parametrize("seat", [-1, 2])
def test_a_seat_that_is_not_there_is_refused(seat):
    with pytest.raises(InputError, match="from 0 to 1"):
        best_response(Race(2, 10), ["random"] * 2, seat)


@pytest.mark.parametrize(
    "race", [Race(2, 40), Race(3, 25, "commit", 4), Race(2, 15, "plan", die=(0, 2, 3, 4))], ids=str
)
@pytest.mark.parametrize("name", NAMES)
def test_computer_players_win_as_often_as_their_strategies(race, name):
    names, games, chance = [name] + ["hold at 8"] * (race.players - 1), 300, Random(1)
    players = [computer_player(each, race) for each in names]

    def player(state, seat, chance):
        return players[seat](state, seat, chance)

    ends = [list(play(race, chance, player))[-1][-1] for _ in range(games)]
    share = np.mean([race.winners(end) == (0,) for end in ends])
    assert share == pytest.approx(win_probabilities(race, names)[0], abs=3 * 0.5 / games**0.5)


def test_the_equilibrium_computer_mixes():
    player, chance = computer_player("equilibrium", Race(3, 62)), Random(1)
    moves = [player(RaceState((30, 0, 1), 1, 28), 1, chance) for _ in range(1000)]
    assert moves.count(ROLL) / 1000 == pytest.approx(0.773, abs=0.04)


def test_names_are_read_as_people_type_them():
    holds = named_strategy("  Hold  AT 7 ", Race(2, 10))(np.zeros((1, 2), int))
    assert holds.tolist() == [[0] * 7 + [1] * 3]


def test_only_the_equilibrium_needs_a_race_that_can_be_solved():
    check_strategy("keep pace", Race(8, 100))
    with pytest.raises(InputError, match="GB"):
        check_strategy("equilibrium", Race(8, 100))
