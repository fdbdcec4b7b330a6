import json
import shutil
import subprocess
import sys
import tarfile
from itertools import count
from pathlib import Path

from lab.live import admission
from lab.study.export import export_study
from lab.study.secrets import study_secrets
from tests.jrg.studies import damaged_tables, finish, paid, played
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
