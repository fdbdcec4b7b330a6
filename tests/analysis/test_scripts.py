"""The scripts that go beside a report, and the regressions that statsmodels fits."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis import measure_bias, scripts
from analysis.simulation import Population, simulate
from design import load_design

SCRIPTS = sorted(Path(scripts.__file__).parent.glob("[a-z]*.py"))
LIBRARIES = {"pandas", "numpy", "scipy", "statsmodels", "matplotlib"}
PEOPLE = {
    label: Population(bias=n, bias_spread=2) for label, n in (("free-roll", 4), ("commit", 1))
}
FORMULAS = ["logit: hold ~ turn_total + score", "probit: hold ~ turn_total"]


@pytest.fixture(scope="module")
def results():
    log = simulate(load_design("free_vs_commit", changes={"games": 6}), PEOPLE, 24, seed=1)
    log["spoilt"] = log["score"].replace(0, float("inf"))
    absorbed = "loss ~ game_number*treatment | participant"
    return measure_bias(log, formulas=[*FORMULAS, absorbed])


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    return results.write_report(tmp_path_factory.mktemp("report")).parent


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_script_is_short_and_runs_on_the_data_alone(script, folder, results):
    nodes = list(ast.walk(ast.parse(script.read_text("utf-8"))))
    imported = {name.name for n in nodes if isinstance(n, ast.Import) for name in n.names}
    imported |= {n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    assert {name.split(".")[0] for name in imported} <= LIBRARIES | sys.stdlib_module_names
    assert len(script.read_text("utf-8").splitlines()) < 100
    command = [sys.executable, f"scripts/{script.name}"]
    printed = subprocess.check_output(command, cwd=folder, encoding="utf-8")
    assert "imulated subjects" in printed
    if script.stem == "bias_and_commitment":
        found = dict(re.findall(r"(?m)^(\S+): bias (\S+)", printed))
        ours = results.treatments.set_index("treatment")["shortfall"].to_dict()
        assert {label: float(bias) for label, bias in found.items()} == pytest.approx(ours, abs=0.5)
    if script.stem == "paper_table":
        table = pd.read_csv(folder / "output/paper_table.csv").query("Play == 'Subjects'")
        assert list(table["Dice a turn"]) == pytest.approx(
            list(results.treatments["dice_per_turn"])
        )


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_family_gives_statsmodels_estimates(results, formula):
    family, plain = formula.split(": ")
    theirs = getattr(smf, family)(plain, results.choices).fit(disp=0)
    ours = results.regress(formula).set_index("term")
    assert ours["estimate"].to_dict() == pytest.approx(theirs.params.to_dict(), rel=1e-4)
    assert ours["std_error"].between(theirs.bse / 2, 5 * theirs.bse).all()
    assert results.fit(formula).params.to_dict() == pytest.approx(ours["estimate"].to_dict())


def test_the_interval_and_mixed_families(results):
    aim = results.regress("interval: aim ~ benchmark", "free-roll").set_index("term")["estimate"]
    assert (aim["Intercept"], aim["benchmark"]) == pytest.approx((-4, 1), abs=1.2)
    theirs = smf.mixedlm("loss ~ lead", results.choices, groups="participant").fit(method="powell")
    ours = results.regress("mixed: loss ~ lead").set_index("term")["estimate"]
    assert ours.to_dict() == pytest.approx(theirs.fe_params.to_dict(), rel=0.01)


def test_an_absorbed_term_is_dropped_and_named(results):
    assert any("treatment[T.free-roll] is omitted" in w for w in results.to_dict()["warnings"])
    assert len(results.regressions["loss ~ game_number*treatment | participant"]) == 2


def test_the_report_is_short_and_its_data_are_whole(folder, results):
    body, _, appendix = (folder / "report.html").read_text("utf-8").partition("<details")
    assert body.count("<table") <= 7 and "<table" in appendix and "<details open" not in appendix
    assert body.index("Do people stop too early?") < body.index("Does commitment reduce that?")
    assert "named in advance" not in body
    assert len(pd.read_csv(folder / "data/turns.csv")) == results.treatments["turns"].sum()
    estimates = pd.read_csv(folder / "data/estimates.csv").query("quantity == 'bias'")
    ours = [*results.treatments["bias"], *results.contrasts["bias"]]
    assert list(estimates["estimate"]) == pytest.approx(ours)
    assert pd.read_stata(folder / "data/scored_decisions.dta")["spoilt"].isna().any()
    (side_by_side,) = (t for t in results.report().tables if t.name == "regressions")
    assert len(side_by_side.columns) == 4
