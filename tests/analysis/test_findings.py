"""What the analyses of all games share: their place in the JSON, warnings, contrasts, attrition."""

import json

import pandas as pd
import pytest
from scipy.stats import binomtest, chi2_contingency

from analysis import read_log
from analysis.logs.origin import options_of
from analysis.logs.sample import Sample
from analysis.pipeline import analyze_files
from analysis.report import ReportTable
from analysis.report.latex import latex
from solver.coins.rules import CoinGame
from tests.analysis.bidding.played import scripted
from tests.analysis.coins.logs import noisy, simulated_log
from tests.analysis.exported import export
from tests.analysis.race.played import saved, table
from tests.support.commands import jrg

COINS = CoinGame(coins=(1, 5, 25), rows=1, players=1)
SHARED = {
    "simulated",
    "treatments",
    "contrasts",
    "exclusions",
    "attrition",
    "regressions",
    "warnings",
}


def coins(label, lapses=0.5, **options):
    return simulated_log(COINS, noisy(COINS, lapses), treatment=label, **options)


def test_each_game_has_one_place_in_the_json_and_its_warnings_are_printed(tmp_path, capsys):
    logs = {"race": table(), "coins": coins("c", groups=1), "bidding": scripted("3 2 b2")}
    files = [saved(log, tmp_path / f"{name}.csv") for name, log in logs.items()]
    _, out, error = jrg(capsys, "analyze", *files, "--json")
    together = json.loads(out)
    assert error.count("one cluster gives no intervals") == 2
    assert together["game"] == "race" and not {"coins", "bidding"} & set(together)
    for name, file in zip(logs, files, strict=True):
        assert together["games"][name] == analyze_files([file]).to_dict()["games"][name]
        assert set(together["games"][name]) >= SHARED


def test_the_primary_contrast_comes_first_unadjusted_and_its_labels_may_hold_commas(tmp_path):
    labels = {"a, 1": 0.1, "b, 2": 0.6, "c": 1}
    log = pd.concat(coins(label, lapses, groups=8) for label, lapses in labels.items())
    file = saved(log, tmp_path / "log.csv")
    primary, *others = analyze_files([file], primary="b, 2,a, 1").to_dict()["contrasts"]
    assert primary["treatments"] == ["b, 2", "a, 1"] and primary["best"]["estimate"] < 0
    assert primary["adjusted_p_values"]["best"] == primary["best"]["p_value"]
    least = min(others, key=lambda contrast: contrast["best"]["p_value"])
    assert least["adjusted_p_values"]["best"] == pytest.approx(2 * least["best"]["p_value"])
    assert [(c["primary"], c["paired"]) for c in others] == [(False, False)] * 2


def test_the_same_people_in_two_parts_are_compared_with_themselves(tmp_path):
    first = coins("a", groups=6)
    second = first.assign(treatment="b", part=2, game="x" + first["game"])
    analysis = analyze_files([saved(pd.concat([first, second]), tmp_path / "log.csv")])
    (contrast,) = analysis.findings["coins"].contrasts
    assert contrast["paired"] and contrast["best"].std_error == 0
    assert analysis.findings["coins"].treatments[0]["best"].std_error > 0


def sample(orders, outcomes, moves=()):
    people = pd.DataFrame({"order": orders, "outcome": outcomes, "session": ""})
    people["treatment"] = people["order"].str.partition(" > ")[0]
    log = pd.DataFrame(moves, columns=["participant", "treatment", "part", "actor", "stand_in"])
    return Sample(log.assign(practice=0, session="", game="g"), pd.Series("", log.index), people)


def test_a_person_with_parts_counts_once_and_leaves_in_one_part():
    moves = [
        ("ann", "a", 1, "human", 0),
        ("ann", "b", 2, "human", 0),
        ("bob", "a", 1, "human", 0),
        ("bob", "a", 1, "computer", 1),
        ("bob", "b", 2, "computer", 1),
        ("cy", "b", 1, "human", 0),
        ("cy", "a", 2, "computer", 1),
    ]
    outcomes = ["completed", "replaced", "replaced", "declined"]
    found = sample(["a > b", "a > b", "b > a", ""], outcomes, moves)
    assert found.attrition[["treatment", "assigned", "replaced"]].to_numpy().tolist() == [
        ["a > b", 2, 1],
        ["b > a", 1, 1],
    ]
    assert found.by_part.to_numpy().tolist() == [
        ["a", 1, 2, 2, 1],
        ["a", 2, 1, 0, 1],
        ["b", 1, 1, 1, 0],
        ["b", 2, 2, 1, 0],
    ]


@pytest.mark.parametrize("completed", [(9, 3), (10, 0, 6)])
def test_completion_has_wilson_s_interval_and_a_chi_squared_test(completed):
    outcomes = ["completed" if at < done else "replaced" for done in completed for at in range(10)]
    found = sample(
        [x for x in "abc"[: len(completed)] for _ in range(10)],
        outcomes,
        [("p", "a", 1, "human", 0)],
    )
    for row, done in zip(found.attrition.itertuples(), completed, strict=True):
        wilson = binomtest(done, 10).proportion_ci(method="wilson")
        assert (row.completion_low, row.completion_high) == pytest.approx(wilson)
    p_value = chi2_contingency([completed, [10 - done for done in completed]]).pvalue
    assert ("<0.001" if p_value < 0.001 else f"{p_value:.3f}") in found.section().blocks[0].note
    assert found.by_part is None


def test_a_log_remembers_its_participants_while_rows_are_picked(tmp_path):
    log = read_log(export(tmp_path / "export"))
    assert len(options_of(log).people) == 18 and options_of(table()).people is None
    assert set(options_of(log[log["treatment"] == "commit"]).people["treatment"]) == {"commit", ""}
    json.dumps(log.attrs)


def test_latex_sets_greek_and_signs_and_says_what_cyrillic_needs():
    def tex(label):
        return latex(ReportTable("t", "", pd.DataFrame({"treatment": [label]})))

    assert r"$\lambda$ $\geq$ 2, $\Delta$" in tex("λ ≥ 2, Δ") and tex("λ ≥ 2, Δ").isascii()
    assert "lualatex" not in tex("Łódź – “frei”")
    assert "Свободно" in tex("Свободно") and "lualatex or xelatex" in tex("Свободно")
