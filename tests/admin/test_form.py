"""The form for a new session, the expected cost, and a design in a sentence."""

from decimal import Decimal

import pytest

from design import load_design
from lab.admin import form
from lab.admin.cost import expected_cost
from lab.admin.words import sentence
from lab.study.session_configs import otree_session_configs


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return tmp_path_factory.mktemp("study")


@pytest.fixture(scope="module")
def configs(study):
    return {config["name"]: config for config in otree_session_configs(study)}


def fields(configs, name):
    return {field.name: field for field in form.fields_of(configs[name], load_design(name))}


def test_every_designs_form_has_help_and_changes_nothing_as_it_comes(configs, study):
    for name, config in configs.items():
        shown = fields(configs, name).values()
        assert [f.name for f in shown if not f.help and f.section != "Completion codes"] == []
        checked = form.check(config, {field.name: field.value for field in shown}, study)
        assert (checked.changes, checked.errors) == ({}, {})


def test_fields_have_the_settings_choices_and_limits(configs):
    shown = fields(configs, "two_players")
    assert shown["opponent"].choices == ("people", "computer")
    assert shown["onboarding"].kind == "switch"
    assert shown["games"].help.endswith("From 1 to 200.")
    assert "equilibrium" in shown["computer"].choices
    assert "method" not in fields(configs, "free_vs_commit")
    assert form.differences(load_design("free_vs_commit")) == {"Method": ["free-roll", "commit"]}


def test_every_fault_is_beside_its_field_at_once(configs, study):
    typed = {
        "goal": "1",
        "games": "many",
        "matching_group": "3",
        "computer": "hold at: Bad setting prize = 1: no",
        "show_up_fee": "-1",
        "prize": "2.50",
    }
    checked = form.check(configs["two_players"], typed, study)
    assert set(checked.errors) == set(typed) - {"prize"}
    assert checked.errors["goal"] == "Input should be greater than or equal to 2."
    assert checked.errors["matching_group"].startswith("It must be a multiple of the 2 players")
    assert checked.design.treatments[0].prize == Decimal("2.50")


def test_a_platform_brings_its_defaults_and_codes(configs, study):
    typed = {"platform": "prolific", "lobby_seconds": "", "completion_codes.completed": "DONE"}
    design = form.check(configs["two_players"], typed | {"quiz_tries": "3"}, study).design
    assert (design.lobby_seconds, design.quiz_tries) == (600, 3)
    assert design.completion_codes == {"completed": "DONE"}


@pytest.mark.parametrize(
    ("config", "changes", "each"),
    [
        ("two_players", {}, "10.00"),
        ("three_players", {"games": 6, "prize": 2}, "9.00"),
        ("two_players", {"paid_games": 1, "prize": 4}, "7.00"),
        ("two_players", {"treatments": {"a": {"prize": 0}, "b": {"prize": 2}}}, "10.00"),
        ("free_and_commit", {"paid_games": 2}, "6.00"),
    ],
)
def test_the_expected_cost(config, changes, each):
    cost = expected_cost(load_design(config, changes=changes), 12)
    assert (cost.each, cost.total) == (Decimal(each), 12 * Decimal(each))


def test_pay_by_the_score_is_estimated_from_random_play():
    # A row of random play averages 3.5 of each coin: 3.5 × (1 + 10) points.
    changes = {"coins": "1,10", "rows": 5, "games": 1, "point_value": "0.01", "show_up_fee": 0}
    cost = expected_cost(load_design("coins_alone", changes=changes), 1)
    assert float(cost.each) == pytest.approx(5 * 0.385, rel=0.1)
    assert "random play" in " ".join(cost.assumptions)


def test_a_design_in_a_sentence():
    assert sentence(load_design("free_vs_commit")) == (
        "Each person plays 10 games in one of 2 treatments (free-roll; commit) against another "
        "person, and earns $5.00 for coming plus $1.00 a win."
    )
