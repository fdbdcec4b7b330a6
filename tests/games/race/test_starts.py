"""Head starts, single turns and the list of prices in the live match, from settings to export."""

from collections import Counter
from decimal import Decimal

import pytest

from analysis import read_log
from design import Design, load_design, pay
from lab.contract.sitting import Sitting
from lab.live import price_list
from lab.study.export import export
from solver.errors import InputError
from tests.support.files import read_rows

PLAIN = {"onboarding": False, "computer": "random", "computer_seconds": 0, "goal": 30}
STARTS = [[0, 0], [5, 20], [20, 5]]


def seated(config, people=1, **settings):
    sitting = Sitting(load_design(config, changes=PLAIN | settings), people)
    for _ in range(people):
        sitting.arrive()
    return sitting


def first_rows(sitting, folder):
    export([sitting.live.state], folder)
    return read_log(folder).drop_duplicates("game")


@pytest.mark.parametrize(
    ("starts", "cause"),
    [
        ([[30, 0]], r"\[30, 0\]"),
        ([[1, 2, 3]], r"\[1, 2, 3\]"),
        ([[-1, 0]], r"\[-1, 0\]"),
        ([[1.5, 0]], "no list of whole scores"),
        ("diagnostics", 'must be "diagnostic"'),
    ],
)
def test_a_start_that_cannot_be_played_is_refused_by_name(starts, cause):
    with pytest.raises(InputError, match=cause):
        Design.from_config({"goal": 30, "starts": starts})


@pytest.mark.parametrize("method", ["free-roll", "commit", "plan"])
def test_everyone_meets_each_start_equally_often(tmp_path, method):
    sitting = seated("two_players", 2, starts=STARTS, games=6, method=method)
    sitting.play()
    rows = first_rows(sitting, tmp_path)
    assert Counter(zip(rows["score"], rows["rival_1"], strict=True)) == {
        tuple(s): 2 for s in STARTS
    }
    assert set(rows["assigned"]) == set(rows["turn"]) == {1}


def test_best_play_finishes_a_single_turn_and_the_winner_stays_hidden(tmp_path):
    sitting = seated("single_turns", starts=STARTS, computer="equilibrium")
    shown = []
    sitting.play(until=lambda: shown.extend(view.get("game") for view in sitting.views()))
    assert any(game and game["over"] for game in shown)
    assert not any(game["winners"] for game in shown if game and max(game["board"]["scores"]) < 30)
    (person,) = sitting.people
    games = list(sitting.live.state.games.values())
    assert len(games) == 6 and all(game.winners for game in games)
    won = sum(game.winners == (0,) for game in games)
    assert pay.total(person.earnings(sitting.live.design)) == 5 + won * Decimal("0.10")
    export([sitting.live.state], tmp_path)
    own = read_log(tmp_path).query("actor == 'simulated'")
    assert set(own["turn"]) == {1} and own["game"].nunique() == 6


def test_the_diagnostic_starts_are_stored_with_the_session():
    sitting = seated("single_turns", goal=60, computer="equilibrium")
    sitting.hall.save()
    parts = sitting.store.of_kind("created")[0].data["design"]["parts"]
    assert parts[0]["starts"] == parts[1]["starts"] and 12 <= len(parts[0]["starts"]) <= 24


@pytest.mark.parametrize("wanted", ["free-roll", "commit"])
def test_the_drawn_row_is_played_and_paid_as_chosen(tmp_path, wanted):
    sitting = seated("choose_to_commit", games=1, prize=0)
    (person,) = sitting.people
    sitting.play(until=lambda: person.stage == "choice")
    side, prices = int(wanted == "commit"), person.treatment.prices
    price_list.answer(sitting.live, person, {"row_0": "1"})
    assert not person.price_list
    for answer in (side, 1 - side):
        form = {f"row_{row}": str(answer) for row in range(len(prices))}
        price_list.answer(sitting.live, person, form)
        sitting.restart()
        (person,) = sitting.people
    price_list.answer(sitting.live, person, {"read": "1"})
    sitting.play()
    assert sitting.game.settings.method == wanted
    cost = price_list.costs(prices[person.price_list.drawn])[side]
    assert pay.total(person.earnings(sitting.live.design)) == Decimal("5.40") - cost
    last = first_rows(sitting, tmp_path).iloc[-1]
    assert (last["method"], last["self_chosen"]) == (wanted, 1)
    rows = read_rows(tmp_path / "price_lists.csv")
    assert [row["chosen"] for row in rows] == [wanted] * len(prices)
    assert sum(int(row["drawn"]) for row in rows) == 1


def test_one_factor_varies_between_people_and_another_within_them(tmp_path):
    arms = {"low": {"prize": 1}, "high": {"prize": 9}}
    sitting = seated("free_and_commit", 4, treatments=arms, games=1, opponent="computer")
    sitting.play()
    export([sitting.live.state], tmp_path)
    labels = (
        read_log(tmp_path)
        .query("actor != 'computer'")
        .groupby("participant")["treatment"]
        .agg(frozenset)
    )
    assert sorted(Counter(labels).values()) == [2, 2]
    assert all(len(own) == 2 and len({"low" in each for each in own}) == 1 for own in labels)
