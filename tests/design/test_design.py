from decimal import Decimal

import pytest

from design import Design, load_design
from design.configs import session_configs
from solver.errors import InputError


@pytest.mark.parametrize("name", session_configs())
def test_a_stored_design_reads_back_the_same(name):
    design = load_design(name)
    assert Design.from_config(design.to_config()) == design


def test_a_stored_design_opens_on_a_machine_too_small_to_solve_it():
    config = {"players": 8, "goal": 100}
    with pytest.raises(InputError, match="memory"):
        Design.from_config(config)
    assert Design.from_record(config).treatments[0].game.players == 8


def test_the_three_experiments_are_the_papers():
    games = [load_design(n).treatments[0].game for n in ("two_players", "three_players", "commit")]
    assert [(game.method, game.players, game.goal) for game in games] == [
        ("free-roll", 2, 100),
        ("free-roll", 3, 60),
        ("commit", 2, 100),
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gaol": 50}, "gaol.*goal"),
        ({"goal": 0}, "goal = 0"),
        ({"goal": 10.5}, "goal = 10.5"),
        ({"goal": True}, "goal = True"),
        ({"players": 1}, "players = 1"),
        ({"method": "bank"}, "method = 'bank'"),
        ({"max_dice": 0}, "max_dice"),
        ({"games": 0}, "games = 0"),
        ({"matching_group": 3}, "multiple of the 2 players"),
        ({"partners": "strangers"}, "partners"),
        ({"prize": "-1"}, "prize"),
        ({"prize": "0.001"}, "prize.*2 decimal places"),
        ({"prize": "NaN"}, "prize"),
        ({"paid_games": 11}, "only 10 games"),
        ({"computer": "clever"}, "clever"),
        ({"game": "poker"}, "poker"),
        ({"computer_seconds": "nan"}, "computer_seconds"),
        ({"treatments": ["a"]}, "treatments"),
        ({"treatments": {"a": {"show_up_fee": 3}}}, "show_up_fee"),
        ({"completion_urls": {"completed": "javascript:alert(1)"}}, "no web address"),
        ({"completion_codes": {"done": "X"}}, "completion_codes"),
        ({"survey": [{"name": "a", "text": "?"}]}, "two choices"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        load_design("two_players", changes=changes)


def test_words_are_read_in_any_letter_case():
    typed = {"method": " Commit ", "partners": "FIXED", "platform": "Prolific", "game": "Race"}
    clean = {"method": "commit", "partners": "fixed", "platform": "prolific"}
    typed["survey"] = [{"name": "age", "text": "Age?", "kind": "NUMBER"}]
    clean["survey"] = [{"name": "age", "text": "Age?", "kind": "number"}]
    assert load_design("two_players", changes=typed) == load_design("two_players", changes=clean)


def test_the_clock_is_off_in_the_lab_and_on_online():
    assert load_design("commit").turn_seconds == 0
    online = load_design("commit", changes={"platform": "prolific"})
    assert (online.turn_seconds, online.lobby_seconds, online.quiz_tries) == (30, 600, 2)


def test_play_against_a_computer_is_not_pooled_with_play_against_people():
    labels = {load_design(name).treatments[0].label for name in ("two_players", "against_computer")}
    assert len(labels) == 2


def test_a_sessions_table_beats_the_defaults_which_beat_the_preset(tmp_path):
    (tmp_path / "study.toml").write_text(
        "\ufeff[defaults]\r\ngoal = 50\r\nprize = 0.10\r\n"
        '[sessions.mine]\r\nbased_on = "commit"\r\nprize = 0.30\r\n',
        encoding="utf-8",
    )
    (mine,) = load_design("mine", tmp_path).treatments
    assert (mine.game.method, mine.game.goal, mine.prize) == ("commit", 50, Decimal("0.30"))


def test_friends_are_not_paid_by_default(tmp_path):
    (tmp_path / "study.toml").write_text("[defaults]\nshow_up_fee = 5\nprize = 1")
    assert load_design("hex_with_friend", tmp_path) == load_design("hex_with_friend")


def test_a_default_that_only_one_game_has_leaves_the_other_games_alone(tmp_path):
    (tmp_path / "study.toml").write_text("[defaults]\ngoal = 50\n")
    assert load_design("two_players", tmp_path).treatments[0].game.goal == 50
    assert load_design("coins", tmp_path) == load_design("coins")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[default]\n", "default.*defaults"),
        ("[defaults\n", "not TOML.*line 1"),
        ("[defaults]\ngaol = 5\n", "gaol.*goal"),
        ('[sessions.a]\nbased_on = "comit"\n', "comit.*commit"),
        ('[sessions."a b"]\n', "letters, digits"),
    ],
)
def test_a_bad_study_file_is_named(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_design("two_players", tmp_path)
