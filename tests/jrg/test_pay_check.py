"""jrg pay --check, on an export of submissions that this test makes up."""

import openpyxl
import pytest

from lab.live import admission, lobby
from lab.live.farewell import farewell
from lab.study.payments import read_ledger
from lab.study.payments.prolific import read_submissions
from solver.errors import InputError
from tests.jrg.studies import IDS, played
from tests.support.commands import jrg, jrg_json

HEADER = ("Submission id", "Participant id", "Status", "Completion code", "Age")
ROWS = [
    ("A0", IDS[0], "AWAITING REVIEW", "DONE", "31"),
    ("A1", IDS[1], "APPROVED", "DONE", "45"),
    ("again", IDS[1], "AWAITING REVIEW", "DONE", "45"),
    ("A2", IDS[2], "AWAITING REVIEW", "NOCODE", "22"),
    ("A3", IDS[3], "TIMED-OUT", "", "60"),
    ("A4", IDS[4], "RETURNED", "", "CONSENT_REVOKED"),
    ("A6", IDS[6], "AWAITING REVIEW", "DONE", "19"),
    ("A7", IDS[7], "RETURNED", "", "CONSENT_REVOKED"),
]


def saved(folder, rows=ROWS, separator=",", top="", encoding="utf-8"):
    path = folder / "prolific_export_study.csv"
    path.write_text(top + "\n".join(map(separator.join, [HEADER, *rows])), encoding)
    return path


def test_it_says_whom_to_approve_whom_to_ask_for_a_return_and_who_is_missing(tmp_path, capsys):
    crowd = played(tmp_path, IDS[:2], places=8, platform="prolific")
    admission.consent(crowd.live, crowd.arrive(IDS[2], "A2"), agreed=False)
    crowd.queue(IDS[3], "A3")
    for label in IDS[4:6]:
        lobby.release(crowd.live, person := crowd.queue(label, "A4"), "cap")
        farewell(crowd.live, person)
    crowd.hall.save()
    lists = jrg_json(capsys, "pay", "--study", tmp_path, "--check", saved(tmp_path))
    assert lists.pop("notes") == []
    assert {action: [IDS.index(row["id"]) for row in rows] for action, rows in lists.items()} == {
        "approve": [0],
        "ask_for_return": [1, 2],
        "decide": [3, 4],
        "only_on_prolific": [6],
        "only_in_study": [5],
        "agreed": [1, 7],
    }
    assert lists["ask_for_return"][0]["submission"] == "again"
    shown = jrg(capsys, "pay", "--study", tmp_path, "--check", saved(tmp_path))[1]
    assert f"Approve: 1\n  {IDS[0]}  awaiting review, completed\n" in shown
    assert read_ledger(tmp_path) == []


def test_it_is_read_as_people_save_it(tmp_path):
    clean = read_submissions(saved(tmp_path))
    assert clean[4] == (IDS[3], "A3", "timed out") and len(clean) == len(ROWS)
    untidy = [
        [f"{cell} ".replace("AWAITING REVIEW", "Awaiting_review") for cell in r] for r in ROWS
    ]
    untidy[2:2] = [[""] * 5, HEADER]
    assert read_submissions(saved(tmp_path, untidy, ";", "Wave 1\n\n", "utf-16")) == clean
    book = openpyxl.Workbook()
    for row in (HEADER, *ROWS):
        book.active.append(row[::-1])
    book.save(tmp_path / "export.xlsx")
    assert read_submissions(tmp_path / "export.xlsx") == clean


def test_an_unknown_status_is_read_and_another_table_is_refused(tmp_path):
    assert len(read_submissions(saved(tmp_path, [ROWS[0], ("A", IDS[1], "UNKNOWN")]))) == 2
    (tmp_path / "bonuses.csv").write_text(f"{IDS[0]},1.50\n")
    with pytest.raises(InputError, match="needs the columns Submission id"):
        read_submissions(tmp_path / "bonuses.csv")
