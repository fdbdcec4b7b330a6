"""A study's own games and apps, through `jrg analyze` and `jrg package`."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from scipy.stats import ttest_rel

from analysis.pipeline import analyze_files
from solver.errors import InputError
from tests.analysis.logs import own_study
from tests.analysis.logs.own_study import EFFECT, LOG, TIRING
from tests.support.commands import invoke


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return own_study.export(tmp_path_factory.mktemp("own") / "export")


@pytest.fixture
def copy(export, tmp_path):
    return shutil.copytree(export, tmp_path / "copy")


@pytest.fixture(scope="module")
def result(export):
    options = ["--out", export.parent / "report", "--formula", "depth ~ lottery_stake"]
    return json.loads(invoke("analyze", export, *options, "--json"))["games"]["digging"]


def test_a_game_with_no_code_gets_its_means_and_a_paired_contrast(result):
    stops = own_study.moves().query("move == 'stop'")
    depths = stops.pivot_table("depth", "participant", "treatment")
    found = {each["treatment"]: each["last_depth"]["estimate"] for each in result["treatments"]}
    assert found == pytest.approx(depths.mean().to_dict())
    (contrast,) = result["contrasts"]
    assert contrast["treatments"] == ["hot", "cold"] and contrast["primary"] and contrast["paired"]
    by_hand = ttest_rel(depths["hot"], depths["cold"]).confidence_interval()
    assert [contrast["last_depth"][end] for end in ("low", "high")] == pytest.approx(list(by_hand))
    assert by_hand.low < EFFECT < by_hand.high
    assert "mean_limit" not in contrast
    assert "code of the game 'digging' was not found" in result["warnings"][0]


def test_the_effect_of_order_and_the_first_part_alone(result):
    (contrast,) = result["contrasts"]
    order = contrast["order_effect"]["last_depth"]
    assert 0 < order["low"] < 2 * TIRING < order["high"]
    first = own_study.moves().query("move == 'stop' and part == 1").groupby("treatment")["depth"]
    alone = contrast["first_part"]["last_depth"]["estimate"]
    assert alone == pytest.approx(first.mean()["hot"] - first.mean()["cold"])


def test_moves_attrition_and_a_covariate_from_an_app(result, export):
    assert [row["times"] for row in result["moves"] if row["move"] == "stop"] == [24, 24]
    assert [
        (row["treatment"], row["assigned"], row["completed"]) for row in result["attrition"]
    ] == [
        ("cold > hot", 6, 6),
        ("hot > cold", 7, 6),
    ]
    assert result["regressions"][0]["terms"][1]["term"] == "lottery_stake"
    page = (export.parent / "report" / "report.html").read_text("utf-8")
    assert "depth, at the last move" in page and "Simulated subjects" in page


def test_a_named_file_is_known_by_the_sessions_beside_it(export):
    assert list(analyze_files([export / LOG.file]).findings) == ["digging"]


def test_a_table_that_was_cut_short_or_lost_gets_a_warning(copy):
    lines = (copy / LOG.file).read_text().splitlines()
    (copy / LOG.file).write_text("\n".join(lines[:101]))
    (copy / "participants.csv").unlink()
    warnings = " ".join(analyze_files([copy]).warnings)
    assert f"has 100 rows, but the export wrote {len(lines) - 1}" in warnings
    assert "participants.csv is missing" in warnings
    (copy / LOG.file).write_text("\n".join([*lines[:101], "person-3"]))
    with pytest.raises(InputError, match=r"line 102: game is empty.*cut short"):
        analyze_files([copy])


@pytest.mark.parametrize(
    "change", [{"file": "../x.csv"}, {"game": "../x"}, {"columns": [{"name": "x", "kind": "odd"}]}]
)
def test_a_damaged_description_of_a_log_is_refused(copy, change):
    stored = json.loads((copy / "sessions.json").read_text())
    stored["logs"][0] |= change
    (copy / "sessions.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="cannot be read as an export's sessions"):
        analyze_files([copy])


def rebuild(package):
    """Fails if any of jrg comes from outside the package."""
    check = (
        "import runpy, sys\n"
        "try: runpy.run_module('analysis.package.reproduce', run_name='__main__')\n"
        "except SystemExit as end: assert not end.code\n"
        "ours = ('analysis', 'design', 'solver', 'jrg', 'lab', 'digging')\n"
        "files = [m.__file__ for n, m in sys.modules.items() if n.split('.')[0] in ours]\n"
        "assert all(file.startswith(sys.argv[1]) for file in files), files"
    )
    command = [sys.executable, "-c", check, str(package)]
    run = subprocess.run(command, cwd=package / "code", capture_output=True, text=True)
    assert run.returncode == 0 and "files of numbers match" in run.stdout, run.stdout + run.stderr


def test_a_package_keeps_closed_answers_and_nothing_private(export, tmp_path):
    package = tmp_path / "package"
    withheld = json.loads(invoke("package", export, "--out", package, "--json"))["withheld"]
    assert withheld == ["lottery_phone", "note", "phone"]
    for path in (path for path in package.rglob("*") if path.is_file()):
        assert not [word for word in own_study.PRIVATE if word.encode() in path.read_bytes()], path
    people, app = (pd.read_csv(package / "data" / f"{n}.csv") for n in ("participants", "lottery"))
    joined = people.merge(app, on=["session", "participant"])
    assert len(joined) == 13 and joined["stake"].equals(joined["lottery_stake"])
    assert set(app["game"]) == {7}
    published = json.loads((package / "results" / "results.json").read_text())
    assert published["contrasts"][0]["primary"] and published["warnings"] == []
    assert not any(
        pin.startswith(("jrg", "otree")) for pin in (package / "requirements.txt").open()
    )


def test_a_game_s_own_analysis_is_found_in_its_study_and_goes_into_the_package(export, tmp_path):
    study, package = own_study.study(tmp_path / "study"), tmp_path / "package"
    invoke("package", export, "--study", study, "--out", package)
    published = json.loads((package / "results" / "results.json").read_text())
    assert published["short_of_record"] == 100 - own_study.moves()["depth"].max()
    bundled = {path.name for path in (package / "code" / "digging").iterdir()}
    assert bundled == {"__init__.py", "game.py", "analysis.py", "record.txt"}
    rebuild(package)
