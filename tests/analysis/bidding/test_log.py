import pandas as pd
import pytest

from jrg.games.bidding.analysis.log import prepare
from jrg.games.bidding.analysis.scoring import score
from solver.errors import InputError
from tests.analysis.bidding.played import scripted, simulated

GAME = "3 2 b2, 1 1* a1, 2 1 a2, 1 0 c2"


def changed(line, **cells):
    log = scripted(GAME, chips=10).astype(object)
    for name, value in cells.items():
        log.loc[line - 2, name] = value
    return log


@pytest.mark.parametrize(
    ("line", "cells", "cause"),
    [
        (2, {"bid": 11}, "bid of 11 cannot be paid from the pile of 10"),
        (2, {"bid_star": 1}, r"bid of 3\* cannot be paid"),
        (2, {"bid": None}, "bid is empty"),
        (5, {"chips": 8}, "chips is 8, but the bids have left 7"),
        (6, {"star": 0}, "star is 0, but the bids have left 1"),
        (7, {"move": "b2"}, "seat 2 has no move 'b2'"),
        (4, {"seat": 2}, "awaits a move in turn 1 from seat 1"),
        (7, {"board": "chess"}, "in the same game it is tic-tac-toe"),
        (3, {"turns": "random"}, "no bids where turns are random"),
        (3, {"board": "hex"}, "size is empty"),
    ],
)
def test_an_impossible_row_is_named(line, cells, cause):
    with pytest.raises(InputError, match=f"line {line}: .*{cause}"):
        prepare(changed(line, **cells))


def test_missing_repeated_and_late_rows_are_named():
    log = scripted(GAME, chips=10)
    with pytest.raises(InputError, match="awaits a bid in turn 2 from seat 1"):
        prepare(log.drop(3))
    with pytest.raises(InputError, match="given twice"):
        prepare(pd.concat([log, log.tail(1)]))
    with pytest.raises(InputError, match="already over"):
        prepare(pd.concat([log, log.head(1).assign(turn=5)]))


def test_a_game_may_stop_at_any_row():
    log = scripted(GAME, chips=10)
    for rows in range(1, len(log)):
        assert set(score(prepare(log.head(rows)))["result"]) == {""}
    assert score(prepare(log))["result"].tolist()[:2] == ["won", "lost"]


def test_order_case_and_the_position_column_do_not_matter():
    log = simulated(lambda rules: None, 3, board="hex", size=3)
    retyped = log.sample(frac=1, random_state=0).drop(columns="position")
    retyped = retyped.assign(move=retyped["move"].str.upper(), board="HEX")
    clean, other = (score(prepare(frame)) for frame in (log, retyped))
    scores = ["position", "result", "bid_gap", "move_cost", "treatment", "cluster"]
    pd.testing.assert_frame_equal(clean[scores], other[scores])
    assert set(clean["treatment"]) == {"hex 3x3, 100 chips to 100"}


def test_the_first_seat_may_start_with_the_star():
    log = scripted("3 2 b2", chips=10)
    assert len(prepare(log.assign(star=1 - log["star"]))) == 3


def test_a_forfeit_leaves_its_game_out():
    log = changed(4, move="forfeit").head(3)
    assert score(prepare(log))["excluded"].tolist() == ["interrupted", "interrupted", "clock"]
