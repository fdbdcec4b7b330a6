import json

import numpy as np
import pandas as pd
import pytest

from analysis.games import Options
from analysis.pipeline import analyze_files
from jrg.games.coins.analysis.game import measure
from jrg.games.coins.analysis.log import prepare
from solver.coins.expected import expected_score
from solver.coins.rules import US_COINS, CoinGame
from solver.coins.strategies import computer_player
from tests.analysis.coins.logs import noisy, simulated_log
from tests.analysis.coins.test_log import table
from tests.solver.coins.brute_force import win_values

PAIR, ALONE = CoinGame(rows=1), CoinGame(rows=2, players=1)


def choices(found):
    return found.report().datasets[0].frame


def findings(frame, **options):
    return measure(prepare(frame), Options(**options))


def always(strategy, game):
    return lambda number: computer_player(strategy, game)


def test_a_worked_game():
    found = findings(table())
    ann, bob = choices(found).to_dict("records")
    values = win_values(CoinGame((1, 10), 1), 1, (1, 10), (1, 10), 0, 5)
    assert ann["win_probability_lost"] == pytest.approx(values[10] - values[1])
    # 5 x 10 + 3.5 against 5 + 3.5 x 10.
    assert (ann["cents_lost"], ann["best_coin"], ann["too_low"], ann["too_high"]) == (
        13.5,
        10,
        1,
        0,
    )
    assert (bob["best"], bob["cents_lost"], bob["win_probability_lost"]) == (1, 0, 0)
    (summary,) = found.treatments
    assert (summary["choices"], summary["best"].estimate, summary["too_low"]) == (2, 0.5, 1)


def test_the_benchmark_follows_the_pay():
    log = simulated_log(PAIR, always("score", PAIR), groups=20)
    (by_score,), (to_win,) = (findings(log.assign(pay=pay)).treatments for pay in ("score", "win"))
    assert by_score["best"].estimate == 1
    assert np.isnan(by_score["win_probability_lost"])
    assert to_win["best"].high < 1 and to_win["win_probability_lost"] > 0
    assert (to_win["cents_lost"], to_win["parted_card"].estimate) == (0, 1)


def test_one_who_plays_to_win_makes_no_mistakes_but_gives_up_cents():
    (summary,) = findings(simulated_log(PAIR, always("win", PAIR), groups=20)).treatments
    assert (summary["best"].estimate, summary["win_probability_lost"]) == (1, 0)
    assert summary["cents_lost"] > 0 and summary["decided"] > 0


def test_random_play_loses_what_the_solution_says():
    (summary,) = findings(simulated_log(ALONE, always("random", ALONE), groups=60)).treatments
    gap = ALONE.rows * (expected_score(US_COINS) - 3.5 * sum(US_COINS))
    assert summary["cents_lost_per_game"].low < gap < summary["cents_lost_per_game"].high
    assert summary["best"].low < summary["best_at_random"] < summary["best"].high
    assert summary["learning"].low < 0 < summary["learning"].high


def test_learning_and_a_difference_are_found():
    def learner(number):
        return noisy(ALONE, 1 / number**2)(number)

    logs = [
        simulated_log(ALONE, learner, groups=8, games=3, treatment="learners"),
        simulated_log(ALONE, always("random", ALONE), groups=8, treatment="random"),
    ]
    found = findings(pd.concat(logs))
    assert found.treatments[0]["learning"].low > 0
    assert found.contrasts[0]["treatments"] == ("learners", "random")
    assert found.contrasts[0]["best"].low > 0 > found.contrasts[0]["cents_lost"].high


def test_intervals_stay_within_what_is_possible():
    found = findings(simulated_log(PAIR, noisy(PAIR), groups=2)).to_dict()
    (summary,), by_roll = found["treatments"], found["by_roll"]
    assert (by_roll["best_low"].min(), by_roll["best_high"].max()) == (0, 1)
    assert by_roll["cents_lost_low"].min() == summary["win_probability_lost_per_game"].low == 0


def test_people_who_met_are_one_cluster():
    (summary,) = findings(simulated_log(PAIR, noisy(PAIR), groups=3)).treatments
    assert (summary["subjects"], summary["clusters"]) == (6, 3)


@pytest.mark.parametrize(
    ("changes", "options", "counted"),
    [
        ({"practice": 1}, {}, []),
        ({"actor": ["human", "computer"] * 2}, {}, ["ann"]),
        ({"actor": ["human", "human", "human", "timeout"]}, {}, []),
        ({"actor": ["human", "timeout", "human", "human"]}, {"keep_interrupted": True}, ["ann"]),
    ],
)
def test_what_is_counted(changes, options, counted):
    found = findings(table().assign(**changes), **options)
    assert choices(found)["participant"].tolist() == counted
    assert found.report().findings and found.to_dict()["contrasts"] == []


def test_the_report_and_json(tmp_path):
    logs = [
        simulated_log(PAIR, noisy(PAIR), treatment="<pairs>"),
        simulated_log(ALONE, noisy(ALONE), treatment="alone"),
    ]
    pd.concat(logs).to_csv(tmp_path / "log.csv", index=False)
    analysis = analyze_files([tmp_path / "log.csv"], tmp_path / "out", formulas=["best ~ roll"])
    result = json.loads(json.dumps(analysis.to_dict(), allow_nan=False))
    assert (result["game"], result["simulated"]) == ("coins", True)
    assert [t["choices"] for t in result["treatments"]] == [64, 64]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert f"{result['treatments'][1]['best']['estimate']:.1%}" in page
    assert "Simulated subjects" in page and "&lt;pairs&gt;" in page and "best ~ roll" in page
