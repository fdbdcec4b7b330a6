"""A log gives the same result however it was saved, or a message that names the cause."""

import csv
import re
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import read_log
from analysis.logs import sheets
from analysis.logs.spreadsheet import as_text, from_text, write_csv
from solver.errors import InputError, TooLargeError
from tests.analysis.race.played import COMMIT, EXAMPLE, content, play, saved, table

CLEAN = pd.concat([play(treatment="frei ü"), play(COMMIT, name="c", treatment="commit")])
CLEAN = CLEAN.assign(seconds=1.25, age=30.5).astype({"dice": "Int64"}).reset_index(drop=True)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = TEXT.splitlines()

FORMS = {
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=",").encode(),
    "tabs in UTF-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "Windows code page": TEXT.encode("cp1252"),
    "decomposed accents": TEXT.replace("ü", "u\u0308").encode(),
    "no-break spaces": TEXT.replace("frei ü", "frei\xa0ü", 1).encode(),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CRCRLF": TEXT.replace("\n", "\r\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "letter case": TEXT.replace("turn_total", "Turn Total").replace(",roll", ",ROLL").encode(),
    "padded cells": TEXT.replace(",", " , ").encode(),
    "title": f'Pig; "game" data, 2026\n\n{TEXT}'.encode(),
    "Excel's separator line": f"sep=,\n{TEXT}".encode(),
    "empty rows": TEXT.replace("\n", "\n\n,,,\n").encode(),
    "empty columns": TEXT.replace("\n", ",,\n").encode(),
    "R's write.csv": CLEAN.to_csv(na_rep="NA", quoting=csv.QUOTE_NONNUMERIC).encode(),
    "R's write.table": CLEAN.to_csv(sep="\t", na_rep="NA", index_label=False).encode(),
    "whole numbers as 0.0": CLEAN.astype({"score": float}).to_csv(index=False).encode(),
    "whole numbers as 1.000": CLEAN.astype({"turn": float})
    .to_csv(index=False, float_format="%.3f")
    .encode(),
    "sorted rows": "\n".join([HEADER, *sorted(ROWS, key=lambda row: row[::-1])]).encode(),
    "files joined": "\n".join([HEADER, *ROWS[:9], HEADER, *ROWS[9:]]).encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(data):
        path = tmp_path / "log.csv"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_log(path)

    return read


@pytest.mark.filterwarnings("ignore:.*is not Unicode")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(read, form):
    pd.testing.assert_frame_equal(content(read(FORMS[form])), content(read(TEXT)))


def test_the_clean_file_reads_right(read):
    log = read(TEXT)
    assert len(log) == len(CLEAN)
    assert set(log["treatment"]) == {"frei ü", "commit"}
    assert (log["seconds"] == 1.25).all() and (log["age"] == 30.5).all()
    assert log["dice"].sum() == CLEAN["dice"].sum()


def test_a_workbook_with_a_title_and_a_sheet_of_notes(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "log.xlsx") as book:
        pd.DataFrame({"notes": ["Run in May"]}).to_excel(book, sheet_name="Notes")
        CLEAN.to_excel(book, sheet_name="Moves", startrow=2, startcol=1, index=False)
    log = read_log(tmp_path / "log.xlsx")
    pd.testing.assert_frame_equal(content(log), content(read(TEXT)))
    assert log["source_line"].min() == 4


def test_labels_stay_text(read):
    rows = [f"{who},g{at},30,1,0,0,0,roll" for at, who in enumerate(["007", "7", "NA", "7.0"])]
    log = read("\n".join(["participant,game,goal,turn,score,rival_1,turn_total,action", *rows]))
    assert list(log["participant"]) == ["007", "7", "NA", "7.0"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1.234,5", "1\xa0234,5", "1,000,000", "NA"], [1234.5] * 3 + [1e6, -1]),
        (["1,250", "0,5", "2", "2", "2"], [1.25, 0.5, 2, 2, 2]),
        (["1,250", "950", "2", "2", "2"], ["1,250", "950", "2", "2", "2"]),
    ],
)
def test_a_covariate_is_a_number_unless_that_takes_a_guess(read, cells, values):
    log = read(table().assign(income=cells).to_csv(index=False))
    assert [-1 if pd.isna(value) else value for value in log["income"]] == values


def test_lines_are_counted_past_titles_blanks_and_quoted_breaks(read):
    text = EXAMPLE.replace("free", '"two\nlines"').replace("5,roll,\n", "5,roll,\n\n")
    assert list(read(f"Title\n{text}")["source_line"]) == [3, 5, 8, 10, 12]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (EXAMPLE.replace("turn_total", "stake"), "has no column turn_total"),
        (EXAMPLE.replace("dice", "score"), "more than one column score"),
        (EXAMPLE.replace("11,hold", "11,stop"), "line 4: action is 'stop'"),
        (EXAMPLE.replace("5,roll", "5.5,roll"), "line 3: turn_total is '5.5'"),
        (EXAMPLE.replace("5,roll", "five,roll"), "line 3: turn_total is 'five', which is no n"),
        (EXAMPLE.replace("5,roll", "NA,roll"), "line 3: turn_total is 'NA', but every row"),
        (EXAMPLE.replace("5,roll", "-5,roll"), "line 3: turn_total is '-5'"),
        (EXAMPLE.replace("s1", ""), "line 5: participant is empty"),
        (EXAMPLE.replace("11,hold,", "11,hold,,7"), "line 4: the row has more cells"),
        (EXAMPLE.replace("s1", '"s1'), "a quote on line 5 never closes"),
        (EXAMPLE + "free,g0,s1,g0", "line 7: goal is empty"),
        (EXAMPLE.splitlines()[0], "no moves"),
        ("", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "neither a text file nor an xlsx"),
        ("participant.id_in_session,participant.code\n1,a\n", "download the custom export"),
        ("participant.code,player.id_in_group\na,1\n", "per-app table.*custom export"),
        ("session_code,page_name,epoch_time_completed\na,b,1\n", "page times.*custom export"),
    ],
)
def test_a_bad_file_is_explained(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",100,", ",1001,", "goal is '1001', past the limit of 1,000"),
        ("s1,g0-0,100,", "s1,g0-0,2.000,", "goal is '2000', past the limit"),
        (",100,", ",1e400,", "no number"),
        ("s1", "s" * 1001, "past the limit of 1,000 characters"),
        ("dice", "dice" + "," * 300, "311 columns, past the limit"),
    ],
)
def test_limits(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(EXAMPLE.replace(old, new))


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "log.csv").open("wb") as file:
        file.truncate(sheets.MOST_BYTES + 1)
    with pytest.raises(TooLargeError, match="bytes, past the limit"):
        read_log(tmp_path / "log.csv")


def test_a_workbook_with_one_distant_cell_is_refused_unread(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["KA1000000"] = "participant", "x"
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(TooLargeError, match="cells, past the limit"):
        read_log(tmp_path / "log.xlsx")


@pytest.mark.parametrize(
    ("name", "message"), [("no.csv", "no file"), ("", "has no decisions.csv"), ("a.xlsx", "xlsx")]
)
def test_a_wrong_path(tmp_path, name, message):
    saved(CLEAN, tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=message):
        read_log(tmp_path / name)


@given(st.text("=+-@' \t1a.", max_size=6))
def test_escaping_is_undone_and_leaves_no_formula(text):
    cell = as_text(text)
    assert from_text(cell) == text
    assert not re.match(r"\s*[=+@]|-.*[=+@a]", cell)


def test_a_formula_as_a_label_survives_writing_and_reading(tmp_path):
    header, *rows = csv.reader(EXAMPLE.replace("free", "=1+1").splitlines())
    write_csv(tmp_path / "log.csv", header, rows)
    assert "\n'=1+1," in (tmp_path / "log.csv").read_text()
    assert set(read_log(tmp_path / "log.csv")["treatment"]) == {"=1+1"}


def test_what_the_server_imports_is_light():
    code = (
        "import sys, analysis.logs.people, analysis.race.codebook, analysis.logs.spreadsheet;"
        "sys.exit(any(m in sys.modules for m in ('pandas', 'matplotlib', 'statsmodels')))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_label_with_its_own_apostrophe_stays_apart(tmp_path):
    (tmp_path / "log.csv").write_text(EXAMPLE.replace("s0", "=1").replace("s1", "'=1"))
    assert set(read_log(tmp_path / "log.csv")["participant"]) == {"=1", "'=1"}


def test_a_lab_s_own_seat_labels_do_not_stop_a_race(tmp_path):
    log = read_log(
        saved(table().assign(Seat=["A1", "A1", "A1", "0.5", "A1"]), tmp_path / "log.csv")
    )
    assert log["seat"].tolist() == [1, 1, 1, 2, 1]
