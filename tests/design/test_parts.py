from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from design import Design, load_design, matching, pay
from solver.errors import InputError


def in_parts(count, **settings):
    parts = [{"label": f"goal {goal}", "goal": goal} for goal in range(10, 10 + count)]
    return Design.from_config({"parts": parts, **settings})


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6])
def test_counterbalancing_evens_out_places_and_neighbours(count):
    design = in_parts(count, order="counterbalanced")
    given = []
    for group in range(2 * len(design.sequences)):
        first = matching.assign(design, 2 * group, "seed")
        given.append(matching.sequence_for(design, first, given, Random(group)))
    orders = [[part.label for part in sequence] for sequence in given]
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (count**2, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (count * (count - 1), 1)


@pytest.mark.parametrize(("order", "orders"), [("fixed", 1), ("random", 6)])
def test_the_other_orders(order, orders):
    design = in_parts(3, order=order)
    firsts = [matching.assign(design, 2 * group, "seed") for group in range(90)]
    given = {matching.sequence_for(design, first, [], Random(n)) for n, first in enumerate(firsts)}
    assert len(given) == orders and design.treatments in given


def test_a_group_fills_the_tables_of_every_part():
    parts = [{"players": 2}, {"players": 3, "goal": 20}, {"game": "coins", "players": 1}]
    design = Design.from_config({"parts": parts})
    assert [part.group_size for part in design.treatments] == [6, 6, 1]
    assert design.block_size == design.smallest_group(design.treatments[0]) == 6
    assert Design.from_config(design.to_config()) == design


def test_pay_is_drawn_from_all_parts_or_from_each():
    overall = in_parts(2, games=5, paid_games=3)
    draws = [pay.drawn_games(overall, overall.treatments, Random(n)) for n in range(60)]
    assert {len(drawn) for drawn in draws} == {3} and set().union(*draws) == set(range(1, 11))
    assert {sum(game <= 5 for game in drawn) for drawn in draws} == {0, 1, 2, 3}
    each = Design.from_config({"games": 5, "parts": [{"paid_games": 1}, {"goal": 30}]})
    drawn = pay.drawn_games(each, each.treatments, Random(0))
    assert len(drawn) == 6 and drawn >= {6, 7, 8, 9, 10}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"parts": [{}, {}]}, "parts: two have the same label"),
        ({"parts": "hot"}, "a list of tables"),
        ({"parts": [{"gaol": 5}]}, "Did you mean 'goal'"),
        ({"parts": [{"goal": 5}], "treatments": {"a": {}}}, "each part needs a label"),
        ({"order": "random"}, "no parts to order"),
        ({"parts": [{"matching_group": 4}, {"matching_group": 6, "goal": 9}]}, "the same one"),
        ({"parts": [{"paid_games": 1}, {"goal": 9}], "paid_games": 1}, "or for its parts"),
        ({"parts": [{}, {"goal": 9}], "paid_games": 21}, "only 20 games"),
        ({"treatments": {"a": {}, "b": {}}, "primary_contrast": "a,c"}, "primary_contrast: 'c'"),
        ({"app_sequence": ["task", "onboarding", "jrg_games", "payout"]}, "consent comes before"),
        ({"app_sequence": ["onboarding", "jrg_games", "payout", "task"]}, "not with 'task'"),
        ({"app_sequence": ["onboarding", "task", "payout"]}, 'put "jrg_games"'),
        ({"app_sequence": ["onboarding", "jrg_commit", "t", "coin_game", "payout"]}, "not between"),
    ],
)
def test_what_cannot_work_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        Design.from_config(config)


def test_a_config_can_be_based_on_the_studys_own(tmp_path):
    (tmp_path / "study.toml").write_text("""
        [defaults]
        prize = 3
        games = 7
        [sessions.online]
        based_on = "mine"
        goal = 40
        [sessions.mine]
        based_on = "free_vs_commit"
        games = 2
        parts = [{ label = "hot" }, { label = "cold", method = "commit" }]
    """)
    design = load_design("online", tmp_path)
    assert [(p.label, p.games, p.prize, p.game.goal) for p in design.sequences[0]] == [
        ("hot", 2, 3, 40),
        ("cold", 2, 3, 40),
    ]
    (tmp_path / "study.toml").write_text(
        'sessions = { a = {based_on = "b"}, b = {based_on = "a"} }'
    )
    with pytest.raises(InputError, match="a > b > a"):
        load_design("a", tmp_path)
