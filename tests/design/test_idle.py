import pytest

from design import Design, load_design
from design.configs import session_configs
from design.idle import IdleSettingWarning


@pytest.mark.parametrize(
    ("name", "value", "others"),
    [
        ("point_value", "0.5", {}),
        ("prize", 2, {"game": "coins", "players": 1}),
        ("max_timeouts", 5, {}),
        ("common_dice", True, {}),
        ("matching_group", 4, {"opponent": "computer"}),
        ("partners", "fixed", {}),
        ("max_dice", 10, {}),
    ],
)
def test_a_setting_that_does_nothing_is_reported(name, value, others):
    (sentence,) = Design.from_config({name: value, **others}).idle_settings()
    assert sentence.startswith(f"The setting {name} does nothing here: ")


def test_a_setting_that_serves_one_treatment_is_not():
    assert load_design("coins_win_vs_score", changes={"point_value": 1}).idle_settings() == []


def test_no_preset_has_one():
    assert [s for name in session_configs() for s in load_design(name).idle_settings()] == []


def test_a_configs_own_is_warned_of_and_a_default_for_all_is_not(tmp_path):
    (tmp_path / "study.toml").write_text(
        "[defaults]\nmax_timeouts = 5\n[sessions.a]\npoint_value = 1"
    )
    with pytest.warns(IdleSettingWarning) as caught:
        load_design("a", tmp_path)
    assert ["point_value" in str(each.message) for each in caught] == [True]
