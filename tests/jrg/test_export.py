import json
import shutil
import subprocess
import sys
import tarfile
from itertools import count
from pathlib import Path

import pytest

from analysis import read_log
from lab.live import admission
from lab.study.export import export_study
from lab.study.secrets import study_secrets
from tests.jrg.studies import IDS, damaged_tables, finish, opened, paid, played
from tests.lab.histories.stops import stopped_after
from tests.support.commands import jrg, jrg_json
from tests.support.files import read_rows

SURVEY = [{"name": "why", "text": "Why?", "kind": "text"}]
REWARDS = {
    "completion_codes": {"completed": "C1DONE99"},
    "completion_urls": {"no_partner": "https://example.org/credit?token=hidden"},
}


def exported(capsys, crowd, study, answer, *options):
    admission.answer_survey(crowd.live, crowd.winner, {"why": answer})
    crowd.hall.save()
    jrg_json(capsys, "export", "--study", study, "--out", study / "out", *options)
    return read_rows(study / "out/participants.csv")


def test_it_holds_nothing_that_names_a_person_opens_a_page_or_claims_a_reward(tmp_path, capsys):
    ids = ["secretid1", "secretid2"]
    crowd = played(tmp_path, ids, platform="prolific", survey=SURVEY, **REWARDS)
    people = exported(capsys, crowd, tmp_path, f"=C1DONE99 at /p/{crowd.winner.code}/end")
    everything = "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    codes, entry = crowd.live.state.subjects, crowd.live.state.entry
    for secret in (*ids, *codes, entry, '"seed"', "C1DONE99", "token=hidden"):
        assert secret not in everything
    (winner,) = (row for row in people if row["survey_why"])
    assert winner["survey_why"] == f"'=[completion code] at /p/{winner['participant']}/end"

    labels = {row["participant"] for row in people}
    assert {row["participant"] for row in read_rows(tmp_path / "out/decisions.csv")} <= labels
    paid(capsys, tmp_path)
    sheet = read_rows(tmp_path / "payments/batch-1/sheet.csv")
    assert {row["in_export"]: row["earned"] for row in sheet} == {
        row["participant"]: row["earnings"] for row in people
    }
    kept = exported(capsys, crowd, tmp_path, "", "--keep-codes")
    assert [row["participant"] for row in kept] == list(codes)


def test_half_an_emoji_in_the_record_stops_no_export(tmp_path, capsys):
    crowd = played(tmp_path, ["1", "2"], survey=SURVEY)
    crowd.live.record("surveyed", subject=crowd.winner.code, answers={"why": "fun \ud83d"})
    people = exported(capsys, crowd, tmp_path, "")
    assert {row["survey_why"] for row in people} == {"", "fun ?"}


def test_an_interrupted_export_leaves_whole_tables_and_gives_itself_away(tmp_path):
    def tables(folder):
        return {path.name: path.read_bytes() for path in folder.glob("*.csv")}

    crowd = played(tmp_path, ["1", "2"])
    export_study(tmp_path, tmp_path / "old")
    finish(crowd, ["3", "4"])
    export_study(tmp_path, tmp_path / "new")
    old, new = tables(tmp_path / "old"), tables(tmp_path / "new")
    for writes in count():
        out = shutil.copytree(tmp_path / "old", tmp_path / str(writes))
        with stopped_after(writes) as fuse:
            export_study(tmp_path, out)
        assert all(table in (old[name], new[name]) for name, table in tables(out).items())
        assert tables(out) in (old, new) or damaged_tables(out)
        if not fuse.blown:
            break
    files = json.loads((out / "sessions.json").read_text())["files"]
    assert {name: file["rows"] for name, file in files.items()} == {
        name: len(read_rows(out / name)) for name in new
    }
    assert writes >= 10 and not damaged_tables(out)


def test_otree_zip_packs_no_secret_record_payment_or_backup(tmp_path, capsys):
    study = tmp_path / "study"
    played(study, ["1", "2"])
    study_secrets(study)
    paid(capsys, study, "--out", tmp_path / "sheets")
    assert jrg(capsys, "backup", "--study", study, "--out", tmp_path / "monday.zip")[0] == 0
    (tmp_path / "settings.py").touch()
    shutil.copy(Path(__file__).parents[2] / "requirements_base.txt", tmp_path)
    subprocess.run([Path(sys.executable).with_name("otree"), "zip"], cwd=tmp_path, check=True)
    with tarfile.open(next(tmp_path.glob("*.otreezip"))) as packed:
        files = {each.name for each in packed if each.isfile() and "/texts/" not in each.name}
    public = {"settings.py", "requirements.txt", ".python-version"}
    assert files == public | {"study/study.toml", "study/.gitignore"}
    # Another environment's oTree, which -S stands in for, refuses.
    unguarded = "import sys; sys.path[:0] = sys.argv[1:]; from otree.cli import zip as z; "
    command = [sys.executable, "-S", "-c", unguarded + "z.Command().handle()", *sys.path]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode and "would-pack-study-secrets" in refused.stderr


@pytest.mark.parametrize("whose", ["edited", "another lab's", "another study's"])
def test_no_file_but_its_own_unchanged_is_overwritten(tmp_path, capsys, whose):
    study, out = tmp_path / "study", tmp_path / "out"
    played(study, ["1", "2"])
    if whose == "another study's":
        played(tmp_path / "other", ["3", "4"], code="other")
    export_study(tmp_path / "other" if whose == "another study's" else study, out)
    if whose == "edited":
        (out / "participants.csv").write_text((out / "participants.csv").read_text() + ",mine\n")
    elif whose == "another lab's":
        shutil.rmtree(out), out.mkdir(), (out / "decisions.csv").write_text("theirs")
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    status, _, error = jrg(capsys, "export", "--study", study, "--out", out)
    assert (status, "would be overwritten" in error) == (2, True)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


def test_an_id_typed_into_an_answer_is_not_exported(tmp_path, capsys):
    crowd = played(tmp_path, IDS[:2], platform="prolific", survey=SURVEY)
    people = exported(capsys, crowd, tmp_path, f"I am {crowd.winner.label.upper()}.")
    assert {row["survey_why"] for row in people} == {"", "I am [id]."}


def test_a_class_is_not_exported_unless_it_is_named(tmp_path, capsys):
    crowd = opened(tmp_path, platform="class", prize=0)
    crowd.arrive("Ann")
    crowd.hall.save()
    assert export_study(tmp_path, tmp_path / "all").sessions == []
    assert export_study(tmp_path, tmp_path / "named", ["session"]).sessions == ["session"]


def test_closed_answers_stay_labels_and_a_nul_blocks_nothing(tmp_path, capsys):
    survey = [*SURVEY, {"name": "pets", "text": "Pets?", "choices": ["None", "NA", "01"]}]
    crowd = played(tmp_path, ["1", "2"], survey=survey, goal=30)
    for person, pets in zip(crowd.people, ("None", "NA"), strict=True):
        crowd.live.record("surveyed", subject=person.code, answers={"why": "a\0b", "pets": pets})
    crowd.hall.save()
    export_study(tmp_path, tmp_path / "out")
    for command in ("analyze", "package"):
        jrg_json(capsys, command, tmp_path / "out", "--out", tmp_path / command)
    for table in ("analyze/data/subjects.csv", "package/data/participants.csv"):
        assert {row["survey_pets"] for row in read_rows(tmp_path / table)} == {"None", "NA"}


@pytest.mark.parametrize(
    "unlike", [{"prize": 50, "turn_seconds": 5}, {"goal": 30}], ids=["stakes", "goal"]
)
def test_unlike_sessions_are_not_pooled(tmp_path, capsys, unlike):
    for code, changes in (("a", {}), ("b", unlike), ("c", {})):
        settings = {"label": "control", "goal": 12} | changes
        played(tmp_path, ["1", "2"], code=code, **settings).store.close()
    export_study(tmp_path, tmp_path / "out")
    log = read_log(tmp_path / "out")
    labels = log.groupby("session")["treatment"].first()
    assert labels["a"] == labels["c"] != labels["b"]


def test_advice_comes_from_the_record_and_needs_no_solver(tmp_path, monkeypatch):
    played(tmp_path, ["1", "2"], advice="best move", goal=30).store.close()
    monkeypatch.setattr("jrg.games.race.settings.advise", lambda *_: 1 / 0)
    export_study(tmp_path, tmp_path / "out")
    assert {"roll"} <= {row["advice"] for row in read_rows(tmp_path / "out/decisions.csv")}


def test_git_would_add_nothing_private_of_any_study(tmp_path, capsys):
    played(tmp_path / "any name", ["1", "2"])
    study_secrets(tmp_path / "any name")
    paid(capsys, tmp_path / "any name")
    jrg(capsys, "backup", "--study", tmp_path / "any name")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    added = subprocess.check_output(["git", "add", "-n", "."], cwd=tmp_path, text=True)
    names = {Path(line.rstrip("'")).name for line in added.splitlines() if "/texts/" not in line}
    assert names == {"study.toml", ".gitignore"}
