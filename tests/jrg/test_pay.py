import os
import shutil
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from itertools import count

import openpyxl
import pytest

from design import load_design
from lab.live import admission
from lab.live.farewell import farewell
from lab.study import payments
from lab.study.folder import make_study
from lab.study.payments.ledger import Batch, Ledger
from lab.study.payments.sheets import read_sheet
from solver.errors import InputError
from tests.jrg.studies import IDS, opened, paid, played
from tests.lab.histories.stops import stopped_after
from tests.support.commands import jrg, jrg_json
from tests.support.files import read_rows


def bonus_lists(study, batch=1):
    return {p.name: p.read_text() for p in study.glob(f"payments/batch-{batch}/prolific-*")}


def test_the_lab_sheet_goes_by_seat_and_keeps_labels_text(tmp_path, capsys):
    crowd = played(tmp_path, ["=1+1", "02"], currency="€")
    assert jrg_json(capsys, "pay", "--study", tmp_path)["totals"] == {"€": "11.50"}
    sheet = read_rows(tmp_path / "payments/batch-1/sheet.csv")
    assert [row["seat_or_id"] for row in sheet] == ["02", "'=1+1"]
    assert {row["participant"]: row["pay"] for row in sheet}[crowd.winner.code] == "6.50"
    header, *rows = openpyxl.load_workbook(tmp_path / "payments/batch-1/sheet.xlsx").active.rows
    assert [cell.value for cell in header] == list(sheet[0])
    assert [(row[2].value, row[2].data_type, row[5].value) for row in rows] == [
        ("02", "s", "€"),
        ("=1+1", "s", "€"),
    ]
    assert sorted(row[7].value for row in rows) == [5, 6.5]


def test_control_characters_reach_neither_the_terminal_nor_the_workbook(tmp_path, capsys):
    played(tmp_path, ["\x1b[2J\x9b1", "\u202e2"])
    status, shown, _ = jrg(capsys, "pay", "--study", tmp_path)
    assert status == 0 and shown.isascii() and r"\x1b[2J\x9b1" in shown


def test_a_terminal_without_the_currencys_sign_still_gets_the_batch(tmp_path):
    played(tmp_path, ["1", "2"], currency="€")
    command = [sys.executable, "-m", "jrg", "pay", "--study", tmp_path]
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"Batch 1: \\u20ac11.50" in subprocess.check_output(command, env=narrow)


def test_yen_have_no_decimals(tmp_path, capsys):
    settings = {"currency": "¥", "round_to": 10, "show_up_fee": 1000, "prize": "1.34"}
    played(tmp_path, ["1", "2"], **settings)
    assert jrg_json(capsys, "pay", "--study", tmp_path)["totals"] == {"¥": "2010"}
    sheet = read_rows(tmp_path / "payments/batch-1/sheet.csv")
    assert sorted((row["earned"], row["pay"]) for row in sheet) == [("1000",) * 2, ("1010",) * 2]


def test_prolifics_list_has_no_header_no_zero_and_no_show_up_fee(tmp_path, capsys):
    crowd = played(tmp_path, ["pid1", "pid2"], platform="prolific")
    jrg_json(capsys, "pay", "--study", tmp_path)
    assert bonus_lists(tmp_path) == {"prolific-session.csv": f"{crowd.winner.label},1.50\n"}


def test_each_study_on_prolific_gets_its_own_list_without_test_ids(tmp_path, capsys):
    crowd = opened(tmp_path, 5, config="against_computer", platform="prolific", waiting_pay=60)
    for label, study in zip([*IDS[:4], "test"], ["aaa", "bbb", "aaa", "aaa", "aaa"], strict=True):
        person = crowd.queue(label)
        crowd.live.record("returned", subject=person.code, assignment="A", study=study)
        crowd.live.record("waited", subject=person.code, seconds=2)
        crowd.live.record("left", subject=person.code, outcome="no_partner", cause="cap")
        farewell(crowd.live, person)
    crowd.hall.save()
    assert "Did you mean" in jrg(capsys, "pay", "--study", tmp_path, "--test-id", IDS[3][:-1])[2]
    _, shown, notes = jrg(capsys, "pay", "--study", tmp_path, "--test-id", IDS[3].upper())
    assert bonus_lists(tmp_path) == {
        "prolific-session-aaa.csv": f"{IDS[0]},2.00\n{IDS[2]},2.00\n",
        "prolific-session-bbb.csv": f"{IDS[1]},2.00\n",
    }
    assert "(for study bbb)" in shown
    assert f"in no bonus file: test, {IDS[3]}." in notes


def test_mturks_file_written_again_has_the_same_tokens(tmp_path, capsys):
    crowd = played(tmp_path, ["W1", "W2"], platform="mturk")
    jrg_json(capsys, "pay", "--study", tmp_path)
    jrg_json(capsys, "pay", "--study", tmp_path, "--again", 1, "--out", tmp_path / "again")
    (row,) = read_rows(tmp_path / "payments/batch-1/mturk-session.csv")
    assert [row] == read_rows(tmp_path / "again/batch-1/mturk-session.csv")
    assert list(row.values())[:3] == [crowd.winner.label, crowd.winner.assignment, "1.50"]
    assert 0 < len(row["UniqueRequestToken"]) <= 64


def test_nobody_is_paid_twice(tmp_path, capsys):
    def pay(*options):
        crowd.hall.save()
        return paid(capsys, tmp_path, *options)[0]

    crowd = played(tmp_path, ["1", "2"])
    assert pay("--dry-run") == pay() != {}
    assert pay() == {}
    crowd.queue("3")
    assert pay() == {}
    assert pay("--unfinished") == {"3": "5.00"}
    crowd.queue("4")
    crowd.play()
    assert pay() in ({"3": "1.50", "4": "5.00"}, {"4": "6.50"})
    assert pay("--unfinished") == {}


@pytest.mark.parametrize("early", [False, True])
def test_what_is_earned_after_the_games_is_paid_once(tmp_path, capsys, early):
    question = {"name": "sum", "text": "1 + 1?", "kind": "number", "answer": "2", "reward": 1}
    crowd = opened(tmp_path, config="against_computer", prize=0, survey=[question])
    person = crowd.queue("1")
    crowd.play()
    crowd.hall.save()
    amounts, notes = paid(capsys, tmp_path, *["--unfinished"] * early)
    assert (amounts, "Not finished" in notes) == (({"1": "5.00"}, False) if early else ({}, True))
    admission.answer_survey(crowd.live, person, {"sum": "2"})
    crowd.hall.save()
    assert paid(capsys, tmp_path)[0] == {"1": "1.00" if early else "6.00"}
    assert paid(capsys, tmp_path, "--unfinished")[0] == {}


def test_a_loss_after_an_early_payment_is_named(tmp_path, capsys):
    crowd = played(tmp_path, ["1", "2"])
    paid(capsys, tmp_path)
    crowd.live.record("used_app", subject=crowd.winner.code, app="bet", amount="-1.00", rounds={})
    crowd.hall.save()
    amounts, notes = paid(capsys, tmp_path)
    assert amounts == {}
    assert f"{crowd.winner.label} of session session has been paid $1.00 more" in notes


def test_people_without_a_code_are_listed_for_approval_with_their_fee(tmp_path, capsys):
    crowd = played(tmp_path, IDS[:2], platform="prolific", show_up_fee=3, currency="£")
    crowd.queue(IDS[2])
    crowd.hall.save()
    amounts, notes = paid(capsys, tmp_path, "--unfinished")
    assert amounts[IDS[2]] == "0.00"
    assert "Approve them by hand" in notes and f"£3.00, which is in no bonus: {IDS[2]}." in notes
    sheet = read_rows(tmp_path / "payments/batch-1/sheet.csv")
    assert [(row["reward"], row["remark"]) for row in sheet] == [
        *[("3.00", "")] * 2,
        ("3.00", "no code: approve by hand"),
    ]


def test_stopped_at_any_write_it_gives_the_same_batch_next_time(tmp_path, capsys):
    (crowd := played(tmp_path / "study", ["a", "b"], platform="prolific")).store.close()
    for writes in count():
        study, shown = shutil.copytree(tmp_path / "study", tmp_path / str(writes)), False
        with stopped_after(writes) as fuse, payments.next_batch(study):
            fuse.write()
            shown = True
        batch = jrg_json(capsys, "pay", "--study", study)
        assert batch["batch"] == 1 or (shown and batch["batch"] is None)
        assert bonus_lists(study) == {"prolific-session.csv": f"{crowd.winner.label},1.50\n"}
        assert len(payments.read_ledger(study)) == 1 and paid(capsys, study)[0] == {}
        if not fuse.blown:
            break
    assert writes > 12


def test_another_studys_files_are_not_mixed_with_a_batch(tmp_path, capsys):
    for name in "ab":
        played(tmp_path / name, ["1", "2"])
    paid(capsys, tmp_path / "a", "--out", tmp_path)
    status, _, error = jrg(capsys, "pay", "--study", tmp_path / "b", "--out", tmp_path)
    assert (status, "another batch" in error) == (2, True)
    assert len(paid(capsys, tmp_path / "b")[0]) == 2


def test_a_deleted_session_is_named_and_a_rehearsal_left_out(tmp_path, capsys):
    def exported(*options):
        return jrg_json(capsys, "export", "--study", tmp_path, "--out", tmp_path / "x", *options)

    crowd = played(tmp_path, ["1", "2"])
    crowd.live.record("deleted")
    crowd.hall.save()
    amounts, notes = paid(capsys, tmp_path, "--dry-run")
    assert sum(map(Decimal, amounts.values())) == Decimal("11.50")
    assert "deleted in the admin" in notes and "deleted in the admin" in exported()["notes"][0]

    assert "Unknown session" in jrg(capsys, "rehearsal", "typo", "--study", tmp_path)[2]
    assert jrg(capsys, "rehearsal", "session", "--study", tmp_path)[0] == 0
    note = "Rehearsals left out: session. To include one, name it with --session."
    assert paid(capsys, tmp_path) == ({}, note)
    assert (exported()["sessions"], exported()["notes"]) == ([], [note])
    assert exported("--session", "session")["sessions"] == ["session"]
    assert paid(capsys, tmp_path, "--dry-run", "--session", "session")[0] == amounts

    assert jrg(capsys, "rehearsal", "session", "--undo", "--study", tmp_path)[0] == 0
    assert paid(capsys, tmp_path)[0] == amounts


@pytest.mark.parametrize("command", [["pay"], ["export", "--out", "unused"], ["backup"]])
def test_a_folder_that_is_no_study_is_named(tmp_path, capsys, command):
    status, _, error = jrg(capsys, *command, "--study", tmp_path / "typo")
    assert status == 2
    assert "typo holds no study's data" in error
    assert list(tmp_path.iterdir()) == []


def test_paying_a_rehearsal_takes_nothing_from_the_real_bonus(tmp_path, capsys):
    trial = played(tmp_path, IDS[:2], platform="prolific", code="trial", rehearsal=True)
    trial.store.close()
    assert sorted(paid(capsys, tmp_path, "--session", "trial")[0].values()) == ["0.00", "1.50"]
    real = played(tmp_path, IDS[:2], platform="prolific")
    assert paid(capsys, tmp_path)[0][real.winner.label] == "1.50"
    assert real.winner.label == trial.winner.label


@pytest.mark.parametrize("platform", ["sona", "generic"])
def test_the_fee_is_in_the_batch_unless_the_platform_is_known_to_pay_it(tmp_path, capsys, platform):
    crowd = opened(tmp_path, platform=platform)
    for label in ("48151", "62342"):
        crowd.queue(label)
    crowd.play()
    crowd.hall.save()
    assert jrg_json(capsys, "pay", "--study", tmp_path)["totals"] == {"$": "11.50"}


def test_a_class_is_promised_nothing_and_paid_nothing(tmp_path, capsys):
    make_study(tmp_path)
    design = load_design("against_computer", tmp_path, {"platform": "class"})
    assert (design.show_up_fee, design.treatments[0].prize) == (0, 0)
    crowd = opened(tmp_path, config="against_computer", platform="class", prize=0)
    crowd.take_quiz(crowd.arrive("Ann"))
    crowd.play()
    crowd.hall.save()
    assert paid(capsys, tmp_path)[0] == {}


def test_prolific_takes_no_yen():
    with pytest.raises(InputError, match="Prolific pays in £ or"):
        load_design("two_players", changes={"platform": "prolific", "currency": "¥"})


def test_a_list_for_prolific_has_at_most_200_people(tmp_path, capsys):
    crowd = opened(tmp_path, 450, config="against_computer", platform="prolific", waiting_pay=60)
    for number in range(450):
        person = crowd.queue(f"{number:024x}")
        crowd.live.record("waited", subject=person.code, seconds=2)
        crowd.live.record("left", subject=person.code, outcome="no_partner", cause="cap")
        farewell(crowd.live, person)
    crowd.hall.save()
    paid(capsys, tmp_path)
    assert sorted(text.count("\n") for text in bonus_lists(tmp_path).values()) == [50, 200, 200]


def test_a_stale_page_pays_what_it_showed_or_nothing(tmp_path):
    def enter(session, marks):
        with payments.next_batch(tmp_path, [session], agreed=marks) as issued:
            return {payment.session for payment in issued.batch.payments}

    for code in "ab":
        played(tmp_path, ["1", "2"], code=code).store.close()
    shown = {code: [p.mark for p in payments.statement(tmp_path, [code]).due] for code in "ab"}
    assert [enter(code, shown[code]) for code in "ba"] == [{"b"}, {"a"}]
    with pytest.raises(InputError, match="has changed since that page was opened"):
        enter("a", shown["a"])


SHEET = """Session;Platform;Seat or id;Participant;Outcome;Currency;Earned;Pay
s1;lab;7;p1;completed;$;5,30;5,30
"""


def test_a_sheet_is_read_as_a_spreadsheet_saved_it(tmp_path):
    (tmp_path / "sheet.csv").write_text(f"Batch 2\n\n{SHEET};;;;;;;5,30\n")
    (payment,) = read_sheet(tmp_path / "sheet.csv")
    assert (payment.session, payment.label, payment.amount) == ("s1", "7", "5.30")
    # A sheet lacks the times, and yet a backup's ledger must know it for its own batch.
    entered = Ledger((Batch(1, "Friday", (payment,), from_sheet=True),))
    for amount, same in (("5.3", True), ("5.40", False)):
        original = Batch(1, "Monday", (replace(payment, amount=amount, began=1.0),))
        assert entered.continues(Ledger((original,))) == same


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("s1", "", "session"), (";p1", ";", "participant"), ("$;5,30", "$;NaN", "earned")],
)
def test_a_sheet_with_a_spoilt_cell_is_refused(tmp_path, old, new, cause):
    (tmp_path / "sheet.csv").write_text(SHEET.replace(old, new))
    with pytest.raises(InputError, match=f"the column {cause} cannot hold"):
        read_sheet(tmp_path / "sheet.csv")
