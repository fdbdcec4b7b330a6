from decimal import Decimal

import pytest

from lab.live import admission
from lab.record.store import Store
from lab.study.folder import make_study
from tests.lab.crowd import Crowd
from tests.support.commands import jrg, jrg_json
from tests.support.files import read_rows


@pytest.fixture
def played(tmp_path):
    """A finished game in the study `tmp_path`, and room for two more people."""

    def play(labels, **settings):
        make_study(tmp_path)
        crowd = Crowd(4, store=Store.at(tmp_path, None, writer=True), prize="1.50", **settings)
        for label in labels:
            crowd.queue(label, f"A{len(crowd.people)}")
        crowd.play()
        crowd.hall.save()
        crowd.winner = next(p for p in crowd.people if p.results[0].reason == "won")
        return crowd

    return play


def test_the_lab_sheet_goes_by_seat_and_keeps_labels_text(played, tmp_path, capsys):
    crowd = played(["=1+1", "02"])
    assert jrg_json(capsys, "pay", "--study", tmp_path)["totals"] == {"$": "11.50"}
    sheet = read_rows(tmp_path / "payments/batch-1/sheet.csv")
    assert [row["seat_or_id"] for row in sheet] == ["02", "'=1+1"]
    assert {row["participant"]: row["pay"] for row in sheet}[crowd.winner.code] == "6.50"


def test_prolifics_list_has_no_header_no_zero_and_no_show_up_fee(played, tmp_path, capsys):
    crowd = played(["pid1", "pid2"], platform="prolific")
    jrg_json(capsys, "pay", "--study", tmp_path)
    bonuses = (tmp_path / "payments/batch-1/prolific-session.csv").read_text()
    assert bonuses == f"{crowd.winner.label},1.50\n"


def test_mturks_file_written_again_has_the_same_tokens(played, tmp_path, capsys):
    crowd = played(["W1", "W2"], platform="mturk")
    jrg_json(capsys, "pay", "--study", tmp_path)
    jrg_json(capsys, "pay", "--study", tmp_path, "--again", 1, "--out", tmp_path / "again")
    (row,) = read_rows(tmp_path / "payments/batch-1/mturk-session.csv")
    assert [row] == read_rows(tmp_path / "again/batch-1/mturk-session.csv")
    assert list(row.values())[:3] == [crowd.winner.label, crowd.winner.assignment, "1.50"]
    assert 0 < len(row["UniqueRequestToken"]) <= 64


def test_nobody_is_paid_twice(played, tmp_path, capsys):
    def pay(*options):
        crowd.hall.save()
        batch = jrg_json(capsys, "pay", "--study", tmp_path, *options)
        return {payment["label"]: Decimal(payment["amount"]) for payment in batch["payments"]}

    crowd = played(["1", "2"])
    assert pay("--dry-run") == pay() != {}
    assert pay() == {}
    crowd.queue("3")
    assert pay() == {}
    assert pay("--unfinished") == {"3": 5}
    crowd.queue("4")
    crowd.play()
    last = pay()
    assert last in ({"3": Decimal("1.50"), "4": 5}, {"4": Decimal("6.50")})
    assert pay("--unfinished") == {}


def test_after_a_restore_people_are_known_by_their_id_and_not_their_place(played, tmp_path, capsys):
    played(["A", "B"]).store.close()
    jrg_json(capsys, "pay", "--study", tmp_path)
    (tmp_path / "record.sqlite3").unlink()
    played(["B", "newcomer"])
    due = {p["label"]: p for p in jrg_json(capsys, "pay", "--study", tmp_path)["payments"]}
    assert due["newcomer"]["amount"] == due["newcomer"]["earned"]
    assert "B" not in due or due["B"]["amount"] == "1.50"


@pytest.mark.parametrize("content", [None, "", '{"format": 1}', '{"format": 2, "batches": []}'])
def test_a_lost_ledger_stops_all_payment(played, tmp_path, capsys, content):
    played(["1", "2"])
    jrg_json(capsys, "pay", "--study", tmp_path)
    ledger = tmp_path / "payments/ledger.json"
    ledger.unlink() if content is None else ledger.write_text(content)
    status, _, error = jrg(capsys, "pay", "--study", tmp_path)
    assert status == 2
    assert "ledger.json" in error


def test_the_research_export_holds_no_id_seed_or_link(played, tmp_path, capsys):
    survey = [{"name": "why", "text": "Why?", "kind": "text"}]
    crowd = played(["secretid1", "secretid2"], platform="prolific", survey=survey)
    admission.answer_survey(crowd.live, crowd.winner, {"why": "=HYPERLINK(1)"})
    crowd.hall.save()
    jrg_json(capsys, "export", "--study", tmp_path, "--out", tmp_path / "out")
    everything = "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    for secret in ("secretid", crowd.live.state.entry, '"seed"'):
        assert secret not in everything
    answers = {row["survey_why"] for row in read_rows(tmp_path / "out/participants.csv")}
    assert answers == {"", "'=HYPERLINK(1)"}


@pytest.mark.parametrize("command", [["pay"], ["export", "--out", "unused"], ["backup"]])
def test_a_folder_that_is_no_study_is_named(tmp_path, capsys, command):
    status, _, error = jrg(capsys, *command, "--study", tmp_path / "typo")
    assert status == 2
    assert "typo holds no study's data" in error
    assert list(tmp_path.iterdir()) == []
