"""Every game keeps the contract, in each of its presets. So does the example study's."""

import shutil
from pathlib import Path

import pytest

from design.games import games
from lab.contract import ContractError, check_game, checks, treatments_of

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "check",
    [
        pytest.param(check, id=f"{treatment.game.label}: {title}")
        for name in games()
        for treatment in treatments_of(name, None)
        for title, check in checks(treatment, None)
    ],
)
def test_a_built_in_game(check):
    check()


def test_a_studys_own_game():
    assert check_game("balloon", EXAMPLES) >= 2 * 18


@pytest.mark.parametrize(
    ("right", "wrong", "broken"),
    [
        ("check_move(self, state, seat, move, faces)", "pass", "other moves seats and dice"),
        ('"pumps": state.pumps', '"pumps": {state.pumps}', "every page and the monitor"),
    ],
)
def test_a_broken_game_is_told_what_it_breaks(tmp_path, right, wrong, broken):
    shutil.copytree(EXAMPLES / "balloon", tmp_path / "balloon")
    for file in (tmp_path / "balloon").glob("*.py"):
        file.write_text(file.read_text("utf-8").replace(right, wrong), "utf-8")
    with pytest.raises(ContractError, match=broken):
        check_game("balloon", tmp_path)
