"""A few of the random histories. benchmarks/histories.py plays any number."""

from collections import Counter

import pytest

from tests.lab.histories.history import WEIGHTS, run


def test_everyone_is_paid_what_they_were_shown_once_whatever_happens(tmp_path):
    happened = sum((run(seed, tmp_path) for seed in range(40)), Counter())
    rare = {"payments", "restores", "stopped commands", "lost records", "lost ledgers"}
    assert happened.keys() >= {*WEIGHTS, *rare, "ledgers from sheets", "paid rehearsals"}


@pytest.mark.parametrize(
    "steps",
    [
        ("back_up", "enter", "enter", "play", "play", "rehearse", "move"),
        ("back_up", "enter", "enter", "play", "play", "pay_all", "rehearse", "move", "lose_ledger"),
    ],
    ids=["a mark after the backup", "a copied ledger that is lost"],
)
def test_a_new_folder_learns_what_happened_after_its_backup(tmp_path, steps):
    for seed in range(6):
        assert run(seed, tmp_path, steps=steps)["restores"]


@pytest.mark.parametrize("seed", [6012, 6744], ids=["move first", "loss first"])
def test_a_promise_after_the_backup_outlasts_a_move_and_a_lost_payments_folder(tmp_path, seed):
    happened = run(seed, tmp_path)
    assert happened["lost ledgers"] and happened["move"]


def test_also_on_postgres(tmp_path, new_postgres):
    happened = sum((run(seed, tmp_path, new_postgres) for seed in range(4)), Counter())
    assert happened["restores"] and happened["payments"]
