"""`jrg solve`, `jrg advise` and `jrg plot`."""

import json
import shlex
import sys

import numpy as np
import pytest
from matplotlib.image import imread

from analysis.race.surfaces import best_moves
from jrg.cli import main
from solver import Race, solve


@pytest.fixture
def jrg(monkeypatch, capsys, tmp_path):
    """Runs a command. Gives what it printed: its result, or the message if it is to fail."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["jrg", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert (stop.value.code or 0) == status, err
        assert not (out if status else err)
        return err if status else out

    return run


def test_solve_as_json(jrg):
    result = json.loads(jrg("solve --goal 30 --players 3 --method commit --no-cache --json"))
    assert result["win"] == pytest.approx([0.40922478, 0.32787068, 0.26290454], abs=1e-8)
    assert result["exploitability"] < 1e-12 < result["seconds"]


@pytest.mark.parametrize(
    ("options", "phrases"),
    [
        ("", ["0.5305927253", "hold from 21"]),
        ("--goal 10 --method 'Free Roll'", ["0.7094243226", "never hold"]),
        ("--method commit --max-dice 10", ["0.5306649245", "6 dice"]),
        ("--goal 1 --method commit", ["0.8571428571", "1 die"]),
        ("--method plan", ["Plan, 2 players", "0.5305927885", "plan 21"]),
        ("--die 0,2,3,4", ["with the die 0,2,3,4", "0.5208161792", "hold from"]),
        ("--players 3 --goal 62", ["mixes at 2 sets", "Several equilibria"]),
    ],
)
def test_solve_in_words(jrg, options, phrases):
    text = jrg(f"solve {options}")
    assert all(phrase in text for phrase in phrases), text


def test_a_saved_solution_counts_players_from_the_mover(jrg):
    jrg("solve --goal 20 --players 3 --save 'mon étude.npz'")
    with np.load("mon étude.npz") as saved:
        win = dict(saved)["win"]
    assert win.shape == (20, 20, 20, 3)
    assert win[0, 19, 0, 1] > 0.5 > win[0, 0, 19, 1] and win[0, 0, 19, 2] > win[0, 19, 0, 2]
    # On 19 each, a turn wins unless it opens with a 1.
    assert win[19, 19, 19] == pytest.approx(np.array([36, 6, 1]) / 43)


def test_advise_where_the_strategy_is_no_threshold(jrg):
    advice = json.loads(jrg("advise 41 49 --turn-total 27 --json"))
    assert advice["values"] == solve(Race()).action_values((41, 49), 27)
    assert advice["policy"] == {"roll": 1}
    assert "hold at 22 to 26, 28 to " in jrg("advise 41,49 --turn-total 27")


def test_advise_on_plans_lists_each_lottery_once(jrg):
    line = "advise 1 0 --goal 14 --method plan --die '0, 4, 4'"
    assert len(json.loads(jrg(f"{line} --json"))["values"]) == 14
    assert [row.split()[1] for row in jrg(line).splitlines()[1:]] == ["4", "8", "12", "13"]


def test_advise_passes_over_totals_that_cannot_occur(jrg):
    assert "hold at 24 to 88; otherwise" in jrg("advise 10 20 --die 0,4,4,4,4,4")


def test_advise_on_a_die_that_scores_1(jrg):
    advice = json.loads(jrg("advise 0 0 --goal 9 --die 0,0,1 --turn-total 1 --json"))
    assert (advice["die"], advice["policy"], advice["hold_at"][0]) == ([0, 0, 1], {"hold": 1}, 1)


def test_advise_on_dice_mixtures_and_other_equilibria(jrg):
    assert json.loads(jrg("advise 0 0 --method commit --json"))["policy"] == {"commit 6": 1}
    assert "with probability 0.773425" in jrg("advise 0 1 30 --goal 62 --turn-total 28")
    first, second = jrg("advise 7 7 0 --goal 50").split("another equilibrium")
    assert "hold at 22" in first and "never hold" in second


@pytest.mark.parametrize(
    "plot",
    [
        "hold --goal 45",
        "commit --goal 2",
        "both --goal 45",
        "slices --goal 45",
        "plan --goal 30 --die 0,2,3,4",
        "slices --goal 3",
        "slices --goal 20 --method commit",
    ],
)
def test_a_plot_is_drawn_in_colour(jrg, plot):
    jrg(f"plot {plot} --out new/plot.PNG")
    pixels = imread("new/plot.PNG", "png")[..., :3]
    assert (np.ptp(pixels, axis=-1) > 0.1).mean() > 0.002


def test_a_plot_as_pdf(jrg, tmp_path):
    jrg("plot hold --goal 10 --out hold.pdf")
    assert (tmp_path / "hold.pdf").read_bytes().startswith(b"%PDF")


def test_surfaces_run_over_the_mover_s_score_and_then_the_rival_s():
    holds = best_moves(solve(Race()))
    assert [holds[0, 0], holds[41, 49], holds[0, 99], holds[99, 0]] == [21, 22, 100, 1]
    assert best_moves(solve(Race(2, 100, "commit")))[0, 99] == 26
    assert best_moves(solve(Race(3, 50)), 0)[7, 7] == 22


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve --goal 0", "goal must be a whole number from 1"),
        ("solve --goal ten", "--goal"),
        ("solve --players 1", "players must be"),
        ("solve --method comit", "Did you mean 'commit'"),
        ("solve --method commit --max-dice 0", "max_dice must be"),
        ("solve --players 6 --json", "72,000.0 GB"),
        ("solve --goal 99999999999999999999", "at most 2000"),
        ("solve --save nowhere/race.npz", "no folder nowhere"),
        ("solve --save .", "directory"),
        ("solve --die 1,2,3,4,5,6", "can never bust"),
        ("solve --die 0,0", "can never score"),
        ("solve --die ''", "2 to 20 faces"),
        ("advise 0 0 --die 0,4 --turn-total 6", "no faces of 0,4 add up to it"),
        ("advise 0 0 --method plan --turn-total 4", "no turn total"),
        ("advise 0 0 --goal 999999999", "at most 2000"),
        ("advise 41", "two or more scores"),
        ("advise 41 4.5", "whole numbers"),
        ("advise 41 100", "from 0 to 99"),
        ("advise 41 49 --turn-total 59", "from 0 to 58"),
        ("advise 41 49 --turn-total 1", "a 1 ends the turn"),
        ("advise 41 49 --turn-total 3 --method commit", "no turn total"),
        ("advise 0 0 0 0 0 0 0", "GB"),
        ("plot hlod --out a.png", "Did you mean 'hold'"),
        ("plot hold --out a.docx", ".png, .pdf, .svg"),
        ("plot hold --out a.png --method commit", "for slices only"),
        ("plot slices --out new/a.png --goal 2000", "GB"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(jrg, tmp_path, line, cause):
    assert cause in jrg(line, status=2)
    assert not list(tmp_path.iterdir())
