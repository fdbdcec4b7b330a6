import json
from functools import partial

import pandas as pd
import pytest

from analysis.games import Options
from analysis.pipeline import analyze_files
from analysis.statistics.estimate import as_table
from jrg.games.bidding.analysis.game import measure
from jrg.games.bidding.analysis.log import prepare
from jrg.games.bidding.analysis.scoring import score
from solver.bidding.players import Computer
from tests.analysis.bidding.played import SimulatedBidder, scripted, simulated

JUST_ENOUGH = {"chips": 96, "extra_chips": 8}


def scores(script, **settings):
    return score(prepare(scripted(script, **settings)))


@pytest.mark.parametrize(
    ("bids", "verdict", "thrown_away"),
    [
        ("32 0", "safe", 0),
        ("32 32*", "safe", 0),
        ("33 0", "over", 1),
        ("33 60", "over", 0),
        ("31 31*", "under", 1),
        ("31 0", "under", 0),
    ],
)
def test_a_bid_with_just_enough_chips_to_win(bids, verdict, thrown_away):
    bid = scores(bids, **JUST_ENOUGH).iloc[0]
    assert (bid["standing"], bid["least_safe"], bid["most_safe"]) == ("won", 32, 32)
    assert (bid["verdict"], bid["thrown_away"]) == (verdict, thrown_away)
    assert bid["bid_gap"] == pytest.approx(bid["bid"] / 200 - 41 / 256)


@pytest.mark.parametrize(
    ("cell", "cost"), [("b2", 0), ("a1", 25 / 64 - 23 / 64), ("b1", 51 / 128 - 23 / 64)]
)
def test_a_move_costs_its_rise_in_the_richman_value(cell, cost):
    move = scores(f"32 0 {cell}", **JUST_ENOUGH).iloc[2]
    assert (move["move_cost"], move["thrown_away"]) == (cost, cost > 0)


def test_a_lost_player_is_not_judged():
    bid = scores("32 90", **JUST_ENOUGH).iloc[1]
    assert (bid["standing"], bid["verdict"]) == ("lost", "")


@pytest.mark.parametrize(
    ("bid", "verdict", "thrown_away"), [(32, "safe", 0), (70, "over", 1), (3, "under", 1)]
)
def test_a_hex_bid_with_chips_to_spare(bid, verdict, thrown_away):
    rows = scores(f"{bid} 4", board="hex", size=3, chips=80, extra_chips=40)
    assert rows["standing"].tolist() == ["won", "lost"]
    assert (rows["verdict"][0], rows["thrown_away"][0]) == (verdict, thrown_away)
    assert rows["benchmark_share"][0] == 41 / 256


def test_an_even_hex_game_is_too_close_to_call_but_its_moves_have_a_cost():
    rows = scores("32 0 a1", board="hex", size=3)
    assert rows["standing"].tolist() == ["close"] * 3
    assert rows["move_cost"][2] == pytest.approx((41 - 13) / 256)


def test_the_top_level_makes_no_error():
    log = simulated(partial(Computer, strategy="hard"), 4, **JUST_ENOUGH)
    found = measure(prepare(log), Options()).treatments[0]
    assert found["judged_bids"] > 0 and found["won_positions"] > 0
    assert (found["overbids"], found["underbids"], found["thrown_away"]) == (0, 0, 0)


@pytest.mark.parametrize("settings", [{}, {"board": "hex", "size": 4}], ids=["exact", "estimated"])
def test_a_planted_bias_is_recovered(settings):
    log = pd.concat(
        simulated(partial(SimulatedBidder, overbid=bias), 12, 2, label, **settings)
        for label, bias in (("high", 0.04), ("none", 0.0))
    )
    found = measure(prepare(log), Options())
    treatments, gap = as_table(found.treatments), found.contrasts[0]["bid_gap"]
    assert treatments["bid_gap"].tolist() == pytest.approx([0.04, 0], abs=0.006)
    assert treatments["above_rate"].tolist() == pytest.approx([0.98, 0.5], abs=0.1)
    assert 0.025 < gap.low < gap.high < 0.055


def test_one_wild_bid_lifts_the_mean_gap_but_not_the_share_above():
    games = [scripted(bids).assign(game=bids) for bids in ("100 30", "34 30", "32 32")]
    found = measure(prepare(pd.concat(games)), Options()).treatments[0]
    assert found["bid_gap"].estimate == pytest.approx(43 / 200 - 41 / 256)
    assert found["above_rate"].estimate == 0.5


def test_every_kind_of_game_reaches_the_report(tmp_path):
    kinds = [{}, {"turns": "random"}, {"board": "hex", "size": 3}, {"board": "chess", "chips": 0}]
    players = [SimulatedBidder] * 3 + [lambda rules: None]
    log = pd.concat(simulated(p, 2, **kind) for p, kind in zip(players, kinds, strict=True))
    log.to_csv(tmp_path / "log.csv", index=False, sep=";")
    analysis = analyze_files([tmp_path / "log.csv"], tmp_path, formulas=["bid_share ~ turn"])
    chess, hex_, exact, random = json.loads(json.dumps(analysis.to_dict()))["treatments"]
    assert [t["benchmark"] for t in (chess, hex_, exact)] == ["none", "estimated", "exact"]
    assert chess["thrown_away"] is chess["move_cost"]["estimate"] is random["overbids"] is None
    assert random["move_cost"]["estimate"] >= 0 and exact["judged_bids"] > 0
    assert analysis.to_dict()["simulated"] is True
    assert analysis.to_dict()["regressions"][0]["terms"][1]["term"] == "turn"
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Won positions thrown away" in page and "Simulated subjects" in page


def test_a_log_of_computers_alone_says_that_nothing_counts(tmp_path):
    scripted("3 2 b2").assign(actor="computer").to_csv(tmp_path / "log.csv", index=False)
    analysis = analyze_files([tmp_path / "log.csv"], tmp_path)
    assert analysis.to_dict()["treatments"] == []
    assert analysis.reports["bidding"].findings == ["The log has no choice that counts."]
