import json
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from analysis import measure_bias, read_log
from analysis.pipeline import analyze_files
from analysis.race.codebook import DECISIONS
from analysis.race.scoring import SCORED
from analysis.report import Report, ReportTable, Section
from analysis.report.files import write_report
from jrg.commands.analyze import show
from solver.coins.rules import CoinGame
from solver.errors import InputError
from tests.analysis.coins.logs import noisy, simulated_log
from tests.analysis.exported import HOSTILE, export
from tests.analysis.race.played import play, saved, table
from tests.support.commands import invoke, jrg

ROOT = Path(__file__).parents[2]


def analyze(*arguments):
    return invoke("analyze", *arguments)


def as_json(*arguments):
    return json.loads(analyze(*arguments, "--json"), parse_constant=pytest.fail)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return export(tmp_path_factory.mktemp("analyze") / "export")


@pytest.fixture(scope="module")
def out(study):
    return study.parent / "report"


@pytest.fixture(scope="module")
def result(study, out):
    return as_json(study, "--out", out, "--formula", "loss ~ survey_age")


def test_the_json_has_the_promised_keys(result, study):
    free, commit = result["treatments"]
    moves = pd.read_csv(study / "decisions.csv")
    assert (free["treatment"], free["subjects"], free["too_bold"]) == (HOSTILE, 8, 0)
    assert commit["choices"] == (moves["action"] == "commit").sum()
    assert free["too_cautious"] > 0 and free["win_probability_lost"] > 0
    assert free["verdict"] == "cautious" and free["flagged_choices"] == 0
    assert set(free["bias"]) == set(free["shortfall"]) >= {"estimate", "low", "high"}
    (contrast,) = result["contrasts"]
    assert contrast["treatments"] == [HOSTILE, "commit"] and contrast["verdict"] == "first"
    difference = free["shortfall"]["estimate"] - commit["shortfall"]["estimate"]
    assert contrast["shortfall"]["estimate"] == pytest.approx(difference)


def test_attrition_exclusions_and_the_result_without_them(result, study):
    assert [(row["assigned"], row["failed_quiz"]) for row in result["attrition"]] == [
        (8, 0),
        (9, 1),
    ]
    assert [row["games_interrupted"] for row in result["exclusions"]] == [1, 0]
    left_out, kept = result["sensitivity"][:2]
    everything = as_json(study, "--keep-interrupted")["treatments"][0]
    assert everything["choices"] > result["treatments"][0]["choices"]
    assert left_out["bias"] == result["treatments"][0]["bias"]["estimate"] != kept["bias"]
    assert kept["bias"] == pytest.approx(everything["bias"]["estimate"])


def test_a_formula_can_use_the_survey(result):
    terms = result["regressions"][0]["terms"]
    assert [term["term"] for term in terms] == ["Intercept", "survey_age"]


def test_a_formula_goes_to_each_game_that_has_its_variables(tmp_path):
    game = CoinGame(coins=(1, 5, 25), rows=1)
    coins = saved(simulated_log(game, noisy(game), pay="score"), tmp_path / "coins.csv")
    logs = saved(play(), tmp_path / "race.csv"), coins
    of_race, of_coins, shared = "loss ~ lead", "cents_lost ~ roll", "score ~ turn"
    result = as_json(*logs, *(f"--formula={each}" for each in (of_race, of_coins, shared)))
    assert [fit["formula"] for fit in result["regressions"]] == [of_race, shared]
    assert [fit["formula"] for fit in result["games"]["coins"]["regressions"]] == [of_coins, shared]
    with pytest.raises(InputError, match="Did you mean 'roll'"):
        analyze(*logs, "--formula", "cents_lost ~ rol")


def test_attrition_says_when_it_lacks_a_session(study, tmp_path):
    def note(*paths):
        tables = analyze_files(paths).reports["race"].tables
        return next(table.note for table in tables if table.name == "attrition")

    other = saved(play(session="another"), tmp_path / "other.csv")
    assert "lacks 1 session" in note(study, other)
    assert "lacks" not in note(study)


@pytest.mark.parametrize("command", [["analyze", "log.csv"], ["export"], ["pilot"]])
def test_a_file_is_refused_as_the_folder_to_write_to(command, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(table(), tmp_path / "log.csv")
    status, _, error = jrg(capsys, *command, "--out", "log.csv")
    assert (status, "is a file" in error) == (2, True)


def test_the_page_stands_alone_and_shows_labels_as_text(result, out, browser):
    page, requests = browser.new_page(viewport={"width": 375, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert f"In “{HOSTILE}”, subjects are cautious" in page.inner_text(".findings")
    assert "Simulated subjects" in page.inner_text(".notice")
    assert page.locator("script").count() == 0
    drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
    assert drawn == len(list(out.glob("figures/*.pdf"))) >= 7
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_labels_stay_text_in_latex_and_spreadsheets(result, out):
    latex = (out / "tables" / "treatments.tex").read_text("utf-8")
    assert r"\$\textbackslash{}bad\{\&\$ \_\%" in latex and "simulated subjects" in latex
    rows = [line for line in latex.splitlines() if line.endswith(r" \\")]
    assert {len(re.findall(r"(?<!\\)&", row)) for row in rows} == {5}
    for path in out.rglob("*.csv"):
        assert not re.search(r'(^|,)"?=', path.read_text("utf-8"), re.MULTILINE), path


def test_stata_gets_the_scored_decisions_with_labels(result, out):
    with pd.read_stata(out / "data" / "scored_decisions.dta", iterator=True) as reader:
        labels, data = reader.variable_labels(), reader.read()
    assert labels["too_bold"] == SCORED.find("too_bold").meaning
    counted = data[(data["counted"] == 1) & (data["treatment"] == HOSTILE)]
    assert counted["loss"].sum() == pytest.approx(result["treatments"][0]["win_probability_lost"])
    assert set(counted["action"]) == {"roll", "hold"}


def test_the_terminal_gets_the_verdicts(study):
    shown = " ".join(analyze(study).split())
    assert "(simulated subjects)" in shown and "subjects are cautious" in shown


def test_a_table_too_wide_for_the_terminal_is_not_cut(capsys):
    columns = {f"a_long_heading_{number}": [1234567.89] for number in range(9)}
    wide = ReportTable("wide", "", pd.DataFrame({"treatment": ["free-roll, 2 players"], **columns}))
    show(SimpleNamespace(warnings=[], reports={"race": Report("", [], [Section("", [wide])])}))
    shown = capsys.readouterr().out
    assert shown.count("1,234,567.89") == 9 and "free-roll," in shown and "players" in shown


@pytest.mark.parametrize(
    "log",
    [table(), table().head(1), table().assign(practice=1), play(groups=1, actor="computer")],
    ids=["one turn", "no choice", "only practice", "only computers"],
)
def test_a_log_with_little_in_it_gets_a_report_and_no_verdict(log, tmp_path):
    result = as_json(saved(log, tmp_path / "log.csv"), "--out", tmp_path)
    assert all(t["verdict"] == "none" and t["bias"]["low"] is None for t in result["treatments"])
    assert re.search("no verdict|no choices", (tmp_path / "report.html").read_text("utf-8"))


def test_a_new_report_removes_only_the_old_one_s_files(tmp_path):
    for name in ("old", "new"):
        section = Section("", [ReportTable(name, "", pd.DataFrame({"a": [1]}))])
        write_report(Report("", [], [section]), tmp_path)
        (tmp_path / "tables" / "mine.csv").touch()
    assert {path.name for path in tmp_path.glob("*/*.csv")} == {"new.csv", "mine.csv"}


def test_the_api_gives_the_command_s_numbers(result, study):
    results = measure_bias(read_log(study))
    assert list(results.treatments["bias"]) == [t["bias"]["estimate"] for t in result["treatments"]]
    assert list(results.to_dict()["attrition"]["assigned"]) == [8, 9]
    assert list(results.contrasts["second"]) == ["commit"]
    assert len(results.subjects) == 16


def test_the_worked_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(str(ROOT / "examples" / "bias_or_noise.py"))
    found = example["results"].treatments.set_index("treatment")
    assert found["verdict"].to_dict() == {"biased by 3 points": "cautious", "noise only": "none"}
    assert found.loc["noise only", "shortfall_low"] > 0
    assert (tmp_path / "report" / "report.html").exists()


def test_the_manual_has_the_logs_codebook():
    assert DECISIONS.markdown() in (ROOT / "docs" / "data.md").read_text("utf-8")
