"""A few of the random histories. benchmarks/histories.py plays any number."""

from collections import Counter

from tests.lab.histories.history import WEIGHTS, run


def test_everyone_is_paid_what_they_were_shown_once_whatever_happens(tmp_path):
    happened = sum((run(seed, tmp_path) for seed in range(40)), Counter())
    rare = {"payments", "restores", "stopped commands", "lost records", "lost ledgers"}
    assert happened.keys() >= {*WEIGHTS, *rare, "ledgers from sheets", "paid rehearsals"}


def test_also_on_postgres(tmp_path, new_postgres):
    happened = sum((run(seed, tmp_path, new_postgres) for seed in range(4)), Counter())
    assert happened["restores"] and happened["payments"]
