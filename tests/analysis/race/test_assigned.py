"""Assigned starts, single choices, the list of prices and screening, in the analysis."""

from random import Random

import pandas as pd
import pytest

from analysis import measure_bias
from analysis.behaviour.rules import FIXED_AIM
from analysis.simulation import Population, simulate
from benchmarks.calibration_cases import FREE, diagnostic_starts
from benchmarks.calibration_subjects import Subject, play, single_turns
from design import load_design
from solver import solve
from tests.analysis.race import played
from tests.analysis.race.test_foreign import by_turn, with_winning_holds
from tests.support.commands import jrg_json

MOVE = ["goal", "turn", "score", "rival_1", "turn_total", "action"]
COLUMNS = ["participant", "game", *MOVE, "assigned"]


def turns_of(people):
    return single_turns(FREE, people, diagnostic_starts(), Random(0)).log[COLUMNS]


def test_single_choices_get_no_invented_rolls():
    chance, rows = Random(0), []
    thresholds = solve(FREE).best_options(diagnostic_starts())
    for person in range(40):
        for game, (start, best) in enumerate(
            [*zip(diagnostic_starts(), thresholds, strict=True)] * 2
        ):
            total = min(max(2, best + chance.randint(-12, 6)), 99 - start[0])
            holds = total >= best - 0.5 - 3.5 + chance.gauss(0, 3)
            move = total, "hold" if holds else "roll"
            rows.append((person, f"{person}-{game}", 100, 1, *start, *move, 1))
    results = measure_bias(pd.DataFrame(rows, columns=COLUMNS))
    assert len(results.decisions) == len(rows)
    assert results.treatments["bias"][0] == pytest.approx(3.5, abs=0.5)


def test_each_position_and_the_effect_of_being_behind_are_shown_beside_whole_games():
    people = [Subject(bias=3, noise=3)] * 24
    whole = play(FREE, people[:8], 4, Random(1), 8, 2).log.assign(assigned=0)[COLUMNS]
    whole[["participant", "game"]] += 10_000
    results = measure_bias(pd.concat([turns_of(people), whole]).assign(treatment="t"))
    positions = results.positions
    assert len(positions) == 24
    assert (positions["benchmark"] - positions["aim"]).mean() == pytest.approx(3, abs=1)
    behind = results.findings.treatments[0]["behind"]
    assert behind["observed"].estimate == pytest.approx(behind["equilibrium"], abs=0.4)


@pytest.mark.parametrize("aware", [0, 1])
def test_only_those_who_know_their_bias_would_pay_to_commit(tmp_path, capsys, aware):
    options = ("--design", "choose_to_commit", "--bias", "free-roll=10", "--aware", aware)
    jrg_json(capsys, "simulate", *options, "--subjects", 24, "--out", tmp_path / "log.csv")
    found = jrg_json(capsys, "analyze", *tmp_path.glob("*.csv"))
    (demand,) = found["demand"]
    assert demand["worth"]["low"] > 0
    assert (demand["would_pay"]["low"] > 0.1) == aware
    assert [c["treatments"] for c in found["contrasts"]] == [["commit", "free-roll"]]


def test_those_who_copy_the_solver_are_flagged_and_counted_all_the_same():
    people = [Subject(noise=0)] * 3 + [Subject(bias=4)] * 12 + [Subject(tracking=0, noise=0)] * 3
    results = measure_bias(turns_of(people))
    flags = results.subjects.set_index("participant")["flags"]
    assert flags[flags != ""].to_dict() == dict.fromkeys("012", "solver_like")
    assert results.treatments["subjects"][0] == 18
    kept, left_out = results.screening.itertuples()
    assert (kept.subjects, left_out.subjects) == (18, 15) and kept.bias < left_out.bias


def test_a_row_for_each_turn_without_dice_names_no_rule_that_it_cannot_tell():
    counting = Population("fixed count", aim=16, noise=1).draw(FREE, Random(0))
    log = played.play(FREE, counting, groups=8, games=4)
    whole, bare = measure_bias(log), measure_bias(by_turn(log).drop(columns=["faces", "dice"]))
    assert FIXED_AIM not in {*bare.rules["rule"], *bare.subjects["rule"]}
    (found,) = bare.treatments.itertuples()
    assert found.bias_low < whole.treatments["bias"][0] < found.bias_high


@pytest.mark.parametrize("absent", [["faces"], ["faces", "dice"]])
@pytest.mark.parametrize(
    ("people", "verdict"),
    [(Population("redrawn", noise=6), "none"), (Population(noise=4, bias=4), "cautious")],
)
def test_turns_ends_alone_do_not_make_noise_pass_for_caution(people, verdict, absent):
    log = played.play(FREE, people.draw(FREE, Random(0)), groups=12, games=6)
    turns = by_turn(with_winning_holds(FREE, log)).drop(columns=absent)
    (found,) = measure_bias(turns).treatments.itertuples()
    assert found.verdict == verdict and found.bias_low < people.bias < found.bias_high


def test_busts_that_do_not_say_what_was_at_stake_make_nobody_look_cautious(tmp_path):
    noisy = Population(noise=8).draw(FREE, Random(0))
    turns = by_turn(with_winning_holds(FREE, played.play(FREE, noisy, groups=16, games=6)))
    turns.loc[turns["action"] == "bust", "turn_total"] = 0
    results = measure_bias(turns.drop(columns=["faces", "dice"]))
    (found,) = results.treatments.itertuples()
    assert abs(found.bias) < 1 and found.verdict == "none"
    assert not {"dice_per_turn", "hold_rate"} & set(results.play["measure"])
    assert "No bust in the log says" in results.write_report(tmp_path).read_text("utf-8")


@pytest.mark.parametrize("subjects", [1, 3, 24])
def test_starts_that_tie_the_lead_to_the_score_give_no_effect_of_being_behind(subjects):
    changes = {"starts": [[20, 60], [60, 20]], "games": 2}
    log = simulate(load_design("against_computer", changes=changes), Population(), subjects, 0)
    first_seat = log[log["turn"] == 1]
    assert measure_bias(first_seat).to_dict()["treatments"][0]["behind"] is None


def test_with_too_few_groups_nothing_is_said_to_be_tested(tmp_path):
    log = simulate(load_design("free_vs_commit", changes={"games": 2}), Population(), 2, 0)
    page = (
        measure_bias(log, primary=["commit", "free-roll"]).write_report(tmp_path).read_text("utf-8")
    )
    assert "Not tested" in page
    assert not any(words in page for words in (">none<", "no difference found", "named in advance"))


def test_a_revoked_age_is_missing_and_the_rest_stay_numbers(tmp_path, capsys):
    log = played.play(groups=6)
    ages = {name: str(20 + n) for n, name in enumerate(log["participant"].unique())}
    log["age"] = log["participant"].map(ages | {"p0-0": "CONSENT_REVOKED"})
    found = jrg_json(
        capsys, "analyze", played.saved(log, tmp_path / "a.csv"), "--formula", "loss ~ age"
    )
    assert [term["term"] for term in found["regressions"][0]["terms"]] == ["Intercept", "age"]
