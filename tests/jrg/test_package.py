import json
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest

from analysis.logs.read import read_sources
from analysis.package.anonymous import anonymise
from analysis.package.build import build_package
from analysis.package.reproduce import differences
from analysis.pipeline import analyze_files
from analysis.race.codebook import DECISIONS
from solver.errors import InputError
from tests.analysis.exported import HOSTILE, PRIVATE, export
from tests.analysis.race.played import play, saved
from tests.support.commands import invoke

FORMULA = "loss ~ survey_age"
RULES = Path(__file__).parents[2] / "examples" / "own_rule.py"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return export(tmp_path_factory.mktemp("package") / "export")


@pytest.fixture(scope="module")
def package(study):
    archive, elsewhere = study.parent / "deposit.zip", study.parent / "ailleurs é"
    options = ["--formula", FORMULA, "--rules", RULES, "--primary", f"commit,{HOSTILE}"]
    result = invoke("package", study, "--out", archive, *options, "--json")
    assert json.loads(result)["withheld"] == ["ip_address", "right_eye", "survey_comment", "time"]
    shutil.unpack_archive(archive, elsewhere)
    return elsewhere / "deposit"


def test_nothing_private_is_published(package):
    files = [path for path in package.rglob("*") if path.is_file()]
    for path in (path for path in files if "code" not in path.relative_to(package).parts):
        found = [
            word
            for word in (*PRIVATE, str(package.parents[1]))
            if word.encode() in path.read_bytes()
        ]
        assert not found, path


def test_it_has_the_design_texts_codebook_and_versions(package):
    design = json.loads((package / "design.json").read_text("utf-8"))["sessions"]["s1"]["design"]
    assert design["treatments"]["commit"]["method"] == "commit"
    assert "Name your dice." in (package / "texts" / "s1.md").read_text("utf-8")
    codebook = (package / "codebook.md").read_text("utf-8")
    assert "How old are you?" in codebook
    assert all(f"`{c}`" in codebook for f in package.glob("data/*.csv") for c in pd.read_csv(f))
    pins = (package / "requirements.txt").read_text("utf-8").split()
    assert {f"{name}=={metadata.version(name)}" for name in ("pandas", "llvmlite")} <= set(pins)
    assert not any(pin.startswith(("otree", "ray", "jrg")) for pin in pins)


def test_anonymous_data_give_the_study_s_own_results(package, study):
    published = json.loads((package / "results" / "results.json").read_text("utf-8"))
    own = analyze_files([study], formulas=[FORMULA], rules=[RULES]).to_dict()
    assert "get ahead" in published["treatments"][0]["rules"]
    assert published["contrasts"][0]["primary"] and not own["contrasts"][0]["primary"]
    for key in ("attrition", "exclusions"):
        assert published[key] == own[key]
    for one, other in zip(published["treatments"], own["treatments"], strict=True):
        assert one["bias"] == pytest.approx(other["bias"], abs=1e-4)
    assert published["regressions"][0]["terms"][1] == pytest.approx(
        own["regressions"][0]["terms"][1]
    )


def lend_compiled_kernels(code):
    """Saves compiling them again. numba takes a cache only if its source has the same time."""
    root = Path(__file__).parents[2]
    for source in code.rglob("*.py"):
        original = root / source.relative_to(code)
        shutil.copystat(original, source)
        for compiled in original.parent.glob(f"__pycache__/{source.stem}.*.nb[ci]"):
            (source.parent / "__pycache__").mkdir(exist_ok=True)
            shutil.copy(compiled, source.parent / "__pycache__")


def test_one_command_rebuilds_the_same_files_from_the_bundled_code(package, tmp_path):
    copy = shutil.copytree(package, tmp_path / "copy")
    lend_compiled_kernels(copy / "code")
    command = [sys.executable, str(copy / "rebuild.py"), "--no-install"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0 and "files of numbers match" in run.stdout, run.stdout + run.stderr
    for name in ("report.html", "figures/survival.pdf", "tables/regression_1.tex"):
        assert (copy / "rebuilt" / name).read_bytes() == (copy / "results" / name).read_bytes()

    with (copy / "code" / "analysis" / "__init__.py").open("a") as code:
        code.write("raise SystemExit('the bundled code ran')")
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 1 and "the bundled code ran" in run.stderr
    assert "code/analysis/__init__.py is missing, or has changed" in run.stdout


def test_a_different_number_or_a_missing_file_is_noticed(package, tmp_path):
    copy = shutil.copytree(package / "results", tmp_path / "copy")
    (copy / "figures" / "dice.pdf").unlink()
    for name, change in (("treatments", 1e-3), ("contrasts", 1e-9)):
        table = pd.read_csv(copy / "tables" / f"{name}.csv")
        saved(table.assign(bias=table["bias"] + change), copy / "tables" / f"{name}.csv")
    assert list(differences(package / "results", copy)) == [
        "figures/dice.pdf was not rebuilt.",
        "tables/treatments.csv differs.",
    ]


def test_files_that_share_labels_stay_apart_and_own_columns_need_asking_for(tmp_path):
    files = [saved(play(seed=n, iq=100, name_="Jo"), tmp_path / f"{n}.csv") for n in (1, 2)]
    study = anonymise(read_sources(*files), keep=["iq"])
    moves = study.tables[DECISIONS]
    assert (moves["participant"].nunique(), moves["game"].nunique()) == (8, 8)
    assert "iq" in moves and study.withheld == ["name_"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formulas": [FORMULA], "drop": ["survey_age"]}, "add --keep survey_age"),
        ({"formulas": ["loss ~ nothing"]}, "Unknown variable"),
        ({"keep": ["survey_agee"]}, "Did you mean 'survey_age'"),
        ({"drop": ["score"]}, "the analysis needs it"),
    ],
)
def test_a_refusal_leaves_nothing_behind(study, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        build_package([study], tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(study):
    with pytest.raises(InputError, match="already there"):
        build_package([study], study)
