from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from design import load_design, matching


@pytest.mark.parametrize("platform", ["lab", "prolific"])
def test_every_block_holds_one_matching_group_of_each_treatment(platform):
    design = load_design("free_vs_commit", changes={"platform": platform, "matching_group": 4})
    labels = [matching.assign(design, arrival, "seed").label for arrival in range(160)]
    blocks = [tuple(labels[start : start + 8]) for start in range(0, 160, 8)]
    assert all(Counter(block) == {"free-roll": 4, "commit": 4} for block in blocks)
    assert len(set(blocks)) == 2 if platform == "lab" else len(set(blocks)) > 10


@given(st.integers(2, 5), st.integers(1, 4), st.sampled_from(["random", "fixed"]), st.integers())
def test_everyone_plays_once_a_round_and_moves_first_equally_often(players, tables, partners, seed):
    members = players * tables
    changes = {"players": players, "matching_group": members, "games": 2 * players, "goal": 9}
    (treatment,) = load_design("two_players", changes=changes | {"partners": partners}).treatments
    rounds = matching.schedule(treatment, members, Random(seed))
    assert all(sorted(sum(round_, ())) == list(range(members)) for round_ in rounds)
    first_movers = Counter(table[0] for round_ in rounds for table in round_)
    assert first_movers == dict.fromkeys(range(members), 2)
    if partners == "fixed":
        assert len({frozenset(table) for round_ in rounds for table in round_}) == tables


def test_random_partners_change():
    (treatment,) = load_design("two_players", changes={"matching_group": 8}).treatments
    rounds = matching.schedule(treatment, 8, Random(0))
    assert len({frozenset(table) for round_ in rounds for table in round_}) > 8


def test_a_person_and_a_computer_take_turns_to_move_first():
    (treatment,) = load_design("against_computer").treatments
    tables = [round_[0] for round_ in matching.schedule(treatment, 1, Random(0))]
    assert Counter(tables) == {(0, None): 5, (None, 0): 5}
