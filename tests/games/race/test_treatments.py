"""The race's treatments in the live match: what is thrown, who is shown it, and what is logged."""

import json
from collections import defaultdict
from random import Random

import pytest

from design import Design
from design.games import Traits
from jrg.games.race.settings import RaceSettings
from lab import logs
from lab.contract.sitting import Sitting
from solver import Race, solve
from solver.errors import InputError
from solver.race.rules import RaceState
from solver.rules import CHANCE

PLAIN = {"goal": 30, "games": 1, "onboarding": False, "computer": "random", "computer_seconds": 0}
TWENTY_SIDES = [0, *range(1, 20)]


@pytest.fixture
def sit():
    sittings = []

    def start(seed="seed", **settings):
        design = Design.from_config(PLAIN | settings)
        sittings.append(sitting := Sitting(design, design.block_size, seed=seed))
        for _ in range(design.block_size):
            sitting.arrive()
        sitting.play_moves(0)
        return sitting

    yield start
    for sitting in sittings:
        sitting.hall.close()


def play(sitting, move):
    mover = sitting.awaited[0]
    assert sitting.send(mover, *sitting.message(mover)[:2], move)
    return mover


def to_a_choice(sitting):
    while not sitting.game.state.turn_total:
        play(sitting, "roll")


def boards(sitting):
    """By seat."""
    games = [view["game"] for view in sitting.views()]
    return [game["board"] for game in sorted(games, key=lambda game: game["seat"])]


def rows(sitting):
    table = logs.decisions([sitting.live.state], "race")
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def test_a_plans_dice_come_one_at_a_time_and_make_one_row(sit):
    sitting = sit(method="plan", die=TWENTY_SIDES, goal=200, computer_seconds=1)
    play(sitting, "plan 40")
    thrown = []
    while sitting.game.awaited == (CHANCE,):
        assert [board["plan"] for board in boards(sitting)] == [40, 0]
        sitting.wait()
        faces = boards(sitting)[1]["turns"][0]["faces"]
        assert faces[:-1] == thrown
        thrown = faces
    (row,) = rows(sitting)
    assert len(thrown) > 2
    assert (row["action"], row["plan"], row["faces"]) == ("plan", 40, " ".join(map(str, thrown)))


def test_a_stated_plan_comes_first_and_binds_nobody(sit):
    sitting = sit(stated_plan=True, die=[0, *[2] * 19], turn_seconds=5)
    mover = sitting.awaited[0]
    assert not sitting.send(mover, *sitting.message(mover)[:2], "roll")
    for move in ("plan 2", "roll", "roll", "hold", "plan 30", "roll", "hold"):
        play(sitting, move)
    sitting.wait(7)
    assert sitting.game.state.scores == (4, 2)
    assert [(row["action"], row["plan"] or None) for row in rows(sitting)] == [
        *[("roll", 2), ("roll", 2), ("hold", 2)],
        *[("roll", 30), ("hold", 30)],
        ("forfeit", None),
    ]


def test_computers_and_simulated_subjects_state_the_plan_that_they_keep():
    settings = RaceSettings(stated_plan=True, goal=30)
    computer = settings.computer("hold at 12")
    subject = settings.simulated_subject(Traits(model="hold at 12"), "random", Random(1))
    for player in (computer, subject):
        states = [RaceState((0, 0)), *(RaceState((0, 0), 0, total, 1, 12) for total in (0, 11, 12))]
        moves = [player(state, 0, Random(1)) for state in states]
        assert moves == ["plan 12", "roll", "roll", "hold"]


@pytest.mark.parametrize("common_dice", [False, True])
def test_the_next_die_is_the_one_that_a_roll_gives_and_no_later_one(sit, common_dice):
    settings = {"show_next_die": True, "die": TWENTY_SIDES, "goal": 200, "common_dice": common_dice}
    repeats = 0
    for seed in "abcdef":
        holding, rolling = sit(seed, **settings), sit(seed, **settings)
        for sitting, move in ((holding, "hold"), (rolling, "roll")):
            to_a_choice(sitting)
            seat = sitting.game.state.mover
            assert [board["next_face"] for board in boards(sitting)] == [None, None]
            play(sitting, move)
        (face,) = rolling.game.steps[-1].faces
        assert boards(holding)[seat]["next_face"] == rows(holding)[-1]["next_face"] == face
        assert boards(holding)[1 - seat]["next_face"] is None
        play(holding, "roll")
        repeats += holding.game.steps[-1].faces == (face,)
    # By chance, one in twenty.
    assert repeats <= 2


def test_no_next_die_is_drawn_or_logged_unless_a_person_is_shown_it(sit):
    plain, computed = sit(), sit(show_next_die=True, opponent="computer", goal=100)
    for sitting in (plain, computed):
        sitting.play()
    assert not any(step.forgone for step in plain.game.steps)
    holds = [row for row in rows(computed) if row["action"] == "hold"]
    assert {(row["actor"], bool(row["next_face"])) for row in holds} == {
        ("simulated", True),
        ("computer", False),
    }


def test_matched_tables_get_the_same_dice_by_every_method(sit):
    treatments = {method: {"method": method} for method in ("free-roll", "commit", "plan")}
    treatments["stated"] = {"stated_plan": True, "show_next_die": True}

    def agreement(common_dice):
        sitting = sit(treatments=treatments, common_dice=common_dice, goal=60, games=2)
        sitting.play()
        turns = defaultdict(list)
        for row in rows(sitting):
            turns[row["treatment"], row["game_number"], row["turn"]] += row["faces"].split()
        dice = defaultdict(list)
        for (_, game, turn), faces in turns.items():
            for place, face in enumerate(faces):
                dice[game, turn, place].append(face)
        shared = [faces for faces in dice.values() if len(faces) > 1]
        assert sum(len(faces) == len(treatments) for faces in shared) > 10
        assert len({faces[0] for faces in shared}) == 6
        return sum(len(set(faces)) == 1 for faces in shared) / len(shared)

    assert agreement(common_dice=True) == 1
    assert agreement(common_dice=False) < 0.3


@pytest.mark.parametrize(
    "arms",
    [
        {"treatments": {"a": {}, "b": {}}},
        {"parts": [{"label": "a"}, {"label": "b"}], "order": "counterbalanced"},
    ],
)
def test_matched_subjects_get_the_same_seats_and_so_the_same_dice_against_computers(sit, arms):
    def first_rolls(seed):
        sitting = sit(seed, common_dice=True, games=2, opponent="computer", players=3, **arms)
        sitting.play()
        rolls = defaultdict(dict)
        for row in rows(sitting):
            if row["actor"] != "computer":
                game = row["game"].partition("-")[2]
                rolls[row["participant"]].setdefault(game, (row["seat"], row["faces"]))
        return list(rolls.values())

    pairs = [first_rolls(str(seed)) for seed in range(6)]
    for one, other in pairs:
        # A computer may win before the subject's first turn.
        shared = one.keys() & other.keys()
        assert {one[game] == other[game] for game in shared} == {True}
    assert len({one["game1-table1"][0] for one, _ in pairs}) > 1


@pytest.mark.parametrize("timing", ["before", "after"])
def test_advice_goes_to_the_mover_alone_and_at_its_time(sit, timing):
    sitting = sit(advice="chances", advice_timing=timing)
    to_a_choice(sitting)
    state = sitting.game.state
    values = solve(Race(goal=30)).action_values(state.from_mover, state.turn_total)
    before = boards(sitting)
    play(sitting, "hold")
    after = boards(sitting)
    shown, hidden = (before, after) if timing == "before" else (after, before)
    assert dict(shown[state.mover]["advice"]["chances"]) == {
        move: round(1000 * value) for move, value in values.items()
    }
    assert [board["advice"] for board in (shown[1 - state.mover], *hidden)] == [None] * 3
    assert rows(sitting)[-1]["advice"] == f"roll {values['roll']:.3f}; hold {values['hold']:.3f}"
    assert not any(row["advice"] for row in rows(sitting)[:-1])


@pytest.mark.parametrize(("timing", "logged"), [("before", True), ("after", False)])
def test_a_choice_lost_to_the_clock_logs_only_advice_that_was_shown(sit, timing, logged):
    sitting = sit(advice="best move", advice_timing=timing, turn_seconds=2)
    to_a_choice(sitting)
    sitting.wait(4)
    assert [board["advice"] for board in boards(sitting)] == [None, None]
    assert rows(sitting)[-1]["action"] == "forfeit"
    assert bool(rows(sitting)[-1]["advice"]) == logged


def test_a_design_without_advice_sends_none(sit):
    sitting, sent = sit(), set()
    sitting.play(until=lambda: sent.update(json.dumps(view) for view in sitting.views()))
    assert len(sent) > 10
    assert all('"advice": null' in view for view in sent if '"board"' in view)


def test_labels_tell_treatments_apart():
    changes = [
        {},
        {"method": "plan"},
        {"die": "0 2 3"},
        {"stated_plan": True},
        {"show_next_die": True},
        {"advice": "chances"},
        {"advice": "best move"},
        {"advice": "best move", "advice_timing": "after"},
    ]
    labels = [RaceSettings(**change).label for change in changes]
    assert labels[0] == "free-roll, 2 players to 100"
    assert len(set(labels)) == len(changes)


def test_a_die_is_a_list_or_text_and_a_bad_one_is_refused():
    for die in ([0, 2, 3], "0,2,3", " 0, 2, 3 ", "[0 2 3]"):
        assert Design.from_config({"die": die}).treatments[0].to_config()["die"] == "0,2,3"
    for die, cause in (([1, 2], "never bust"), ("0,0", "never score"), ("0,x", "'x'"), (6, "2 to")):
        with pytest.raises(InputError, match=cause):
            Design.from_config({"die": die})
