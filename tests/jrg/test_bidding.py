import json

import pytest

from solver.errors import InputError
from tests.support.commands import invoke, jrg_json


def bidding(*arguments):
    return invoke("bidding", *arguments)


def result(*arguments):
    return json.loads(bidding(*arguments, "--json"))


def test_tic_tac_toe():
    found = result("tic-tac-toe", "--chips", 8)
    assert (found["richman"], found["bid"]) == ("133/256", "41/256")
    assert found["chips_needed"] == {"with_star": 4, "without_star": 5}
    assert "b2" in found["winning_plays"]["with_star"][0]["moves"]


def test_a_position_that_no_share_wins():
    found = result("tic-tac-toe", "--board", "xox/xoo/ox.")
    assert found["richman"] == "1"
    assert found["chips_needed"] == {"with_star": None, "without_star": None}
    assert "X cannot force a win" in bidding("tic-tac-toe", "--board", "xox/xoo/ox.")


def test_finished_games_have_no_move():
    assert "The game is over" in bidding("tic-tac-toe", "--board", "XXX......")
    assert result("hex", "--size", 2, "--board", "X.X.")["best_move"] is None


def test_hex_with_its_heat_map(tmp_path):
    found = result("hex", "--size", 3, "--heat-map", tmp_path / "map.png")
    assert found["pivotal"][0] == [13 / 128, 26 / 128, 39 / 128]
    assert (found["best_move"], found["bid_chips"]) == ("b2", 32)
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert "20.3  32.0  20.3" in bidding("hex", "--size", 3)


def test_chess_takes_a_king():
    text = bidding("chess", "--board", "4k3/8/8/8/8/8/8/K3R3")
    assert "Best move for White: e1e8" in text and "not a solution" in text


def test_a_pilot_plays_bidding_games_and_reports_on_them(capsys, tmp_path):
    design = ["--design", "tic_tac_toe", "--subjects", 2, "--set", "games=2"]
    (found,) = jrg_json(capsys, "pilot", "--out", tmp_path, *design)["treatments"]
    assert (found["games"], found["benchmark"]) == (2, "exact")
    assert found["bids"] == 2 * found["moves"] >= 12
    assert "Simulated subjects" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("tic-tac-toe --board XO", "9 cells, not 2"),
        ("hex --size 99", "1 to 26"),
        ("hex --size 2 --heat-map map.doc", "kind of image"),
        ("chess --board e4", "no FEN"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        bidding(*arguments.split())
