import pandas as pd
import pytest

from analysis.race import scoring
from analysis.race.audit import prepare
from analysis.race.log import normalise
from analysis.race.scoring import score
from solver import Race, solve
from tests.analysis.race.played import COMMIT, SMALL, play, table

PLAN, OTHER_DIE = Race(2, 30, "plan"), Race(2, 25, die=(0, 0, 1, 3, 8))


def positions(goal, scores, moves):
    """Each move alone in a game of its own, which only the audit would mind."""
    own, *rivals = scores
    rows = [
        {"participant": "a", "game": f"g{at}", "goal": goal, "turn": 9, "score": own}
        | {f"rival_{k}": points for k, points in enumerate(rivals, 1)}
        | {"turn_total": total, "action": action}
        for at, (total, action) in enumerate(moves)
    ]
    return score(normalise(pd.DataFrame(rows)))


def test_the_best_play_is_no_threshold():
    scored = positions(100, (41, 49), [(t, a) for t in (21, 26, 27, 28) for a in ("hold", "roll")])
    assert list(scored["too_cautious"][::2]) == [True, False, True, False]
    assert list(scored["too_bold"][1::2]) == [False, True, False, True]
    assert set(scored["benchmark"]) == {21.5}


def test_an_opening_roll_is_no_choice_but_an_opening_hold_is():
    scored = positions(30, (0, 0), [(0, "roll"), (0, "hold"), (4, "forfeit")])
    assert list(scored["choice"]) == list(scored["too_cautious"]) == [False, True, False]
    assert scored["loss"][1] == pytest.approx(2 * 0.5679147445 - 1)


@pytest.mark.parametrize(
    "race", [SMALL, COMMIT, Race(3, 20), Race(4, 12, "commit", 12), PLAN, OTHER_DIE]
)
def test_losses_are_those_of_each_position_asked_alone(race, monkeypatch):
    monkeypatch.setattr(scoring, "_VALUES_AT_ONCE", 200)
    scored = score(prepare(play(race, max_dice=race.max_dice))).query("choice")
    for row in scored.to_dict("records"):
        scores = [row["score"], *(row[f"rival_{k}"] for k in range(1, race.players))]
        values = solve(race).action_values(scores, row["turn_total"])
        move = race.turns.move(row[race.turns.column]) if race.turns.lottery else row["action"]
        assert row["loss"] == pytest.approx(max(values.values()) - values[move], abs=1e-9)
    assert scored["too_cautious"].any() and ((scored["loss"] > 0) >= scored["too_bold"]).all()


@pytest.mark.parametrize("race", [SMALL, COMMIT, Race(3, 20), PLAN, OTHER_DIE])
def test_equilibrium_players_make_no_error(race):
    scored = score(prepare(play(race, "equilibrium", games=10)))
    assert scored["choice"].sum() > 50
    assert not scored[["too_cautious", "too_bold"]].any(axis=None)


def test_a_choice_that_any_equilibrium_makes_is_no_error():
    scores, totals = (7, 7, 0), range(2, 43)
    equilibria = solve(Race(3, 50)).equilibria()
    gains = [
        hold[0] - roll[0] for hold, roll in (each.turn_values([scores]) for each in equilibria)
    ]
    disputed = [t for t in totals if min(g[t] for g in gains) < 0 < max(g[t] for g in gains)]
    scored = positions(50, scores, [(t, a) for t in (2, *disputed) for a in ("hold", "roll")])
    assert disputed == [22, 23] and scored["flagged"].all()
    assert list(scored["loss"] > 0) == [True] + [False] * (len(scored) - 1)


def test_lead_and_busts():
    later = table().iloc[[3]].assign(turn=4)
    scored = score(prepare(pd.concat([table(), later])))
    assert list(scored["lead"]) == [0, 0, 0, -11, 11, -11]
    assert list(scored["after_bust"]) == [False] * 5 + [True]


def test_practice_is_not_scored():
    assert score(prepare(table().assign(practice=1)))["loss"].isna().all()
