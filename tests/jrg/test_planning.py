"""`jrg simulate` and `jrg power`."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

from analysis import measure_bias, read_log
from solver.errors import InputError
from tests.support.commands import invoke


@pytest.fixture
def jrg(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: invoke(*shlex.split(line))


def test_a_simulated_log_passes_the_audit_and_shows_the_bias_put_into_it(jrg):
    line = "simulate --design free_vs_commit --set games=4 --bias 5 --bias commit=0"
    summary = json.loads(jrg(f"{line} --out new/log.csv --json"))
    assert (summary["subjects"], summary["cost"]) == (96, 96 * (5 + 4 / 2))
    results = measure_bias(read_log("new/log.csv"))
    assert len(results.decisions) == summary["moves"]
    assert results.treatments["verdict"].tolist() == ["none", "cautious"]
    assert results.to_dict()["simulated"]


def test_a_simulated_log_is_replaced_but_a_real_one_is_not(jrg, tmp_path):
    for seed in (1, 2):
        assert "2 simulated subjects" in jrg(f"simulate --subjects 2 --seed {seed} --out log.csv")
    (tmp_path / "log.csv").write_text("participant,game\nann,1\n")
    with pytest.raises(InputError, match="not a simulated log"):
        jrg("simulate --out log.csv")
    assert "ann" in (tmp_path / "log.csv").read_text()


def test_a_studys_own_design_is_used_and_its_labels_stay_text(jrg, tmp_path):
    (tmp_path / "study.toml").write_text('[sessions.mine]\ngoal = 30\nlabel = "=1+1"\n')
    jrg("simulate --study . --design mine --subjects 2 --bias =1+1=3 --out log.csv")
    log = pd.read_csv("log.csv")
    assert set(zip(log["treatment"], log["goal"], strict=True)) == {("'=1+1", 30)}


def test_power_gives_the_curve_the_size_and_the_cost(jrg, tmp_path):
    line = "power --design commit --set games=2 --bias 9 --studies 10 --jobs 1 --subjects 4"
    assert "needs more than 4 subjects" in " ".join(jrg(line).split())
    text = " ".join(jrg(f"{line} --subjects 16 --out plan").split())
    assert (
        "reached with 16 subjects in each treatment. The whole study then costs about $96" in text
    )
    assert pd.read_csv("plan/power.csv")["power"].tolist() == [0, 1]
    assert (tmp_path / "plan/power.pdf").read_bytes().startswith(b"%PDF")
    result = json.loads(jrg(f"{line} --json"), parse_constant=pytest.fail)
    assert result["needed"][0]["subjects"] is None
    assert result["curve"][0]["margin"] is None


def test_power_drafts_a_plan_and_never_replaces_an_edited_one(jrg, tmp_path):
    (tmp_path / "study.toml").write_text("""
        [sessions.mine]
        method = "commit"
        games = 2
        order = "counterbalanced"
        parts = [{ label = "<a>" }, { label = "b" }, { label = "c" }]
        primary_contrast = ["b", "<a>"]
        completion_codes = { completed = "SECRET" }
    """)
    line = "power --study . --design mine --bias b=12 --studies 1 --jobs 1 --subjects 12 --out plan"
    result = json.loads(jrg(f"{line} --json"))
    assert result["primary"] == "<a> minus b"
    assert result["curve"][0]["cost"] == 12 * (5 + 6 / 2)
    draft = tmp_path / "plan/preregistration.md"
    text = draft.read_text("utf-8")
    assert text == result["preregistration"]
    for words in ("recruit 12 subjects, in 6", r"80% power for \<a\> minus b.", "paired", "Holm"):
        assert words in text
    assert "SECRET" not in text
    assert "who each play every part" in " ".join(jrg(line).split())
    draft.write_text(text.replace("TO DO", "Done"), "utf-8")
    with pytest.raises(InputError, match="has been edited"):
        jrg(line)


def test_a_mixture_with_ones_own_rule_is_simulated(jrg):
    rules = shlex.quote(str(Path(__file__).parents[2] / "examples/own_rule.py"))
    who = f"--rules {rules} --model 'get ahead=3' --model random=1 --bias 2 --set games=2"
    jrg(f"simulate {who} --subjects 4 --out log.csv")
    assert read_log("log.csv")["participant"].nunique() == 4
    with pytest.raises(InputError, match="Did you mean 'get ahead'"):
        jrg(f"power --rules {rules} --model 'get ahaed'")


def test_a_trait_can_differ_by_treatment(jrg):
    exact = "--model 'fixed aim' --noise 0 --bias-spread 0 --group-spread 0 --subjects 4"
    jrg(f"simulate --design free_vs_commit --aim free-roll=16 {exact} --out a.csv")
    log = pd.read_csv("a.csv")
    assert log.query("action == 'hold'")["turn_total"].min() == 16
    assert set(log["dice"].dropna()) == {5}


def test_without_a_bias_power_counts_false_alarms(jrg):
    assert "False alarms" in jrg("power --design commit --set games=1 --studies 2 --jobs 1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("power --bias four", "POINTS or TREATMENT=POINTS"),
        ("power --bias 1 --bias 2", "twice"),
        ("power --design free_vs_commit --bias comit=4", "Did you mean 'commit'"),
        ("power --noise 1 --noise x=y", "NUMBER or TREATMENT=NUMBER"),
        ("power --model logit=1 --model random", "every --model a share"),
        ("power --model logit=half", "NAME=SHARE"),
        ("power --model logit=0", "shares"),
        ("power --model random --bias 2", "cannot have a bias"),
        ("power --rules none.py", "no file of rules"),
        ("power --design hex", "Only races"),
        ("power --subjects 7", "multiple of 2"),
        ("simulate --out log.xlsx", "csv"),
    ],
)
def test_bad_input_is_named(jrg, line, message):
    with pytest.raises(InputError, match=message):
        jrg(line)
