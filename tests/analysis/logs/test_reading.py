"""Reading logs: the forms of a file, the options for another lab's, and who is who in them."""

import csv
import re
import subprocess
import sys
import warnings

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import read_log
from analysis.logs import sheets
from analysis.logs.reading import Reading
from analysis.logs.spreadsheet import as_text, from_text, write_csv
from analysis.pipeline import analyze_files
from analysis.race.log import counted, exclusions, normalise
from solver import Race
from solver.coins.rules import CoinGame
from solver.errors import InputError, TooLargeError
from tests.analysis.bidding.played import scripted
from tests.analysis.coins.logs import noisy, simulated_log
from tests.analysis.race.played import COMMIT, EXAMPLE, content, play, saved, table
from tests.support.commands import jrg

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


THEIRS = {"participant": "Subject ID", "turn_total": "score", "score": "banked"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.csv"


def read_with_warnings(*paths, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return read_log(*paths, **options), [str(warning.message) for warning in caught]


def test_headings_are_mapped_and_a_missing_column_is_set(path):
    clean = content(read_log(saved(table(), path)))
    saved(table().rename(columns=THEIRS).drop(columns="goal").assign(participant="x"), path)
    log = read_log(path, columns=THEIRS | {"participant": "subject id"}, values={"goal": 100})
    assert set(log.pop("own_participant")) == {"x"}
    pd.testing.assert_frame_equal(content(log), clean)


def test_a_heading_is_mapped_in_the_table_of_participants_too(path):
    people = pd.DataFrame({"id": ["s0", "s1"], "outcome": "completed", "age": [20, 31]})
    moves = saved(table().rename(columns={"participant": "id"}).drop(columns="treatment"), path)
    options = {"columns": {"participant": "id"}, "values": {"treatment": "theirs"}}
    log = read_log(moves, saved(people, path.with_name("people.csv")), **options)
    assert set(log["age"]) == {20, 31} and set(log["treatment"]) == {"theirs"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--column", "seconds=rt"], "No file has a column 'rt' to read as seconds"),
        (["--column", "seconds"], "--column takes two names"),
        (["--column", "a=turn", "--column", "b=turn"], "cannot be read as two"),
        (["--column", "a=turn", "--column", "a=goal"], "given twice for a"),
        (["--set", "goal=50"], "goal cannot be set"),
        (["--set", "max_dise=50"], "Did you mean 'max_dice'"),
        (["--set", "max_dice=many"], "max_dice is 'many'"),
        (["--encoding", "klingon"], "Unknown encoding 'klingon'"),
        (["--encoding", "hex"], "Unknown encoding 'hex'"),
        (["--primary", "free,other"], "The logs have: 'free'"),
    ],
)
def test_a_bad_option_is_explained(path, capsys, options, message):
    status, _, error = jrg(capsys, "analyze", saved(table(), path), *options)
    assert status == 2 and message in error


@pytest.mark.parametrize(
    ("label", "encoding"), [("自由", "Shift-JIS"), ("свободно", "cp1251"), ("frei ü", "mac_roman")]
)
def test_an_encoding_is_named_or_else_said_to_be_assumed(path, label, encoding):
    path.write_bytes(EXAMPLE.replace("free", label).encode(encoding))
    log, said = read_with_warnings(path, encoding=encoding)
    assert set(log["treatment"]) == {label} and not said
    assert "not Unicode, so it was read as cp1252" in read_with_warnings(path)[1][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_needs_no_warning(path, encoding):
    path.write_bytes(EXAMPLE.replace("free", "自由").encode(encoding))
    for named in (None, encoding):
        log, said = read_with_warnings(path, encoding=named)
        assert set(log["treatment"]) == {"自由"} and not said


def test_text_that_the_encoding_cannot_hold_names_the_option(path):
    path.write_bytes(EXAMPLE.replace("free", "　").encode("shift_jis"))
    with pytest.raises(InputError, match=r"not in Unicode or cp1252.*--encoding"):
        read_log(path)


@pytest.mark.parametrize("quoting", [0, 2])
def test_a_file_separated_by_spaces_is_told_so(path, quoting):
    path.write_text("Pig, 2026\n" + table().to_csv(sep=" ", quoting=quoting, index_label=False))
    with pytest.raises(InputError, match="separated by spaces"):
        read_log(path)


@pytest.mark.parametrize("version", [114, 117, 118])
def test_a_stata_file_reads_as_the_csv(path, version):
    log = table().assign(seconds=0.1, treatment="frei ü", participant=[7, 7, 7, 8, 7])
    coded = log.astype({"action": "category", "seconds": "float32", "participant": "float32"})
    coded.to_stata(path.with_suffix(".dta"), version=version, write_index=False)
    found, said = read_with_warnings(path.with_suffix(".dta"))
    pd.testing.assert_frame_equal(
        content(found), content(read_log(saved(log, path))), check_exact=True
    )
    assert len(said) == (version < 118) and found["source_line"].tolist() == [1, 2, 3, 4, 5]


def test_an_old_stata_file_takes_an_encoding(tmp_path):
    raw = "自由".encode("shift_jis").decode("latin-1")
    table().assign(treatment=raw).to_stata(tmp_path / "log.dta", write_index=False)
    assert set(read_log(tmp_path / "log.dta", encoding="shift_jis")["treatment"]) == {"自由"}


@pytest.mark.parametrize("kept", [0, 3, 60, 700, -120])
def test_a_damaged_stata_file_is_explained(tmp_path, kept):
    path = tmp_path / "log.dta"
    table().to_stata(path, version=118)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"log\.dta"):
        read_log(path)


def test_faulty_games_are_skipped_only_on_purpose_and_listed(path):
    log = play(groups=3, session="A").astype({"turn_total": object})
    rows = [log.index[log["game"] == game][3] for game in ("g0-0", "g1-0", "g2-1")]
    log.loc[rows[0], "turn_total"] = "five"
    log.loc[rows[1:], "score"] = 29
    with pytest.raises(InputError, match="turn_total is 'five'"):
        read_log(saved(log, path))
    found, said = read_with_warnings(path, skip_faulty_games=True)
    assert set(found["game"]) == {"g0-1", "g1-1", "g2-0"}
    assert len(found) == log["game"].isin(found["game"]).sum()
    assert said[0] == "The results leave out 3 faulty games."
    for line, game, row in zip(said[1:], ("g0-0", "g1-0", "g2-1"), rows, strict=True):
        assert f"game '{game}' of session 'A'" in line and f"line {row + 2}: " in line


def test_coin_and_bidding_games_are_skipped_and_reported_alike(path):
    game = CoinGame(coins=(1, 5, 25), rows=1)
    coins = simulated_log(game, noisy(game), pay="score")
    coins.loc[[0, 6], "coin"] = 10
    bids = pd.concat([scripted("3 2 b2").assign(game=name) for name in "ab"], ignore_index=True)
    bids.loc[2, "move"] = "z9"
    files = saved(coins, path), saved(bids, path.with_name("bids.csv"))
    analysis = analyze_files(files, reading=Reading(skip_faulty_games=True))
    skipped = {name: each["skipped_games"] for name, each in analysis.to_dict()["games"].items()}
    assert [[game["line"] for game in games] for games in skipped.values()] == [[2, 8], [4]]
    assert "no move 'z9'" in analysis.reports["bidding"].tables[-1].frame["reason"][0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"goal": 2}, "the goal of 2"),
        ({"game": lambda log: log["game"].mask(log.index == 3)}, "game is empty"),
        ({"cluster": lambda log: log["game"]}, "second cluster"),
    ],
)
def test_a_fault_of_the_whole_log_is_not_skipped(path, change, message):
    with pytest.raises(InputError, match=message):
        read_log(saved(play().assign(**change), path), skip_faulty_games=True)


def files(tmp_path, *frames):
    return [
        saved(frame, tmp_path / f"{name}.csv") for name, frame in zip("ab", frames, strict=False)
    ]


def test_two_files_with_the_same_labels_hold_different_people(tmp_path):
    log = read_log(*files(tmp_path, play(seed=1, cluster="1"), play(seed=2, cluster="1")))
    assert [log[name].nunique() for name in ("participant", "game", "cluster")] == [8, 8, 2]


def test_sessions_scope_labels_within_a_file():
    log = normalise(pd.concat([play(seed=1, session="A"), play(seed=2, session="B")]))
    assert [log[name].nunique() for name in ("participant", "game", "cluster")] == [8, 8, 4]
    pd.testing.assert_frame_equal(normalise(log), log)


def test_one_session_may_be_split_over_files(tmp_path):
    log = play(session="A")
    first = log["game"].str.endswith("0")
    assert read_log(*files(tmp_path, log[first], log[~first]))["participant"].nunique() == 4


@pytest.mark.parametrize("session", ["", "A"])
def test_a_game_in_two_files_is_named(tmp_path, session):
    log = play(strategy="hold at 5", session=session)
    again = pd.concat([play(seed=5, name="x"), log[log["game"] == "g1-1"].head(13)])
    with pytest.raises(InputError, match=r"b.csv, line \d+: .*twice, .*a.csv, line"):
        read_log(*files(tmp_path, log, again))


def test_a_copy_of_a_short_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv, line 6: the same game is .*b\.csv, line 6"):
        read_log(*files(tmp_path, table(), table()))


def test_games_that_begin_alike_and_then_part_are_two(tmp_path):
    one = play(Race(goal=100), "hold at 20", groups=1, games=1)
    other = one.loc[: one.query("index > 12 and action == 'hold'").index[0]].copy()
    other.loc[other.index[-1], "action"] = "roll"
    assert read_log(*files(tmp_path, one, other))["game"].nunique() == 2


def test_the_same_file_twice(tmp_path):
    with pytest.raises(InputError, match="given twice"):
        read_log(*files(tmp_path, table()) * 2)


def opening_moves(*games):
    rows = [
        (who, f"g{game}", 30, turn, 0, 0, 0, "roll", "computer" if who == "bot" else "human")
        for game, players in enumerate(games)
        for turn, who in enumerate(players, 1)
    ]
    names = ["participant", "game", "goal", "turn", "score", "rival_1", "turn_total", "action"]
    return pd.DataFrame(rows, columns=[*names, "actor"])


def test_clusters_are_the_people_linked_by_play_and_a_computer_links_nobody():
    log = normalise(opening_moves("ab", "bc", "de", ["f", "bot"], ["g", "bot"]))
    people = log[log["actor"] == "human"].groupby("cluster")["participant"].unique()
    assert sorted(map("".join, people)) == ["abc", "de", "f", "g"]
    assert len(counted(log)) == 8


def test_a_person_in_two_clusters_is_refused():
    with pytest.raises(InputError, match="line 4: participant 'b' is in a second cluster"):
        normalise(opening_moves("ab", "bc").assign(cluster=list("1122")))


def test_the_default_treatment_describes_the_race():
    log = normalise(table().drop(columns="treatment"))
    assert set(log["treatment"]) == {"free-roll, 2 players to 100"}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"actor": "timeout"}, "clock"),
        ({"action": "forfeit"}, "clock"),
        ({"actor": "computer"}, "computer"),
        ({"actor": "computer", "participant": "bot"}, "computer"),
        ({"participant": "z"}, "interrupted"),
        ({"actor": "computer", "stand_in": 1}, "computer"),
    ],
)
def test_a_clock_or_a_stand_in_takes_its_game_out(change, reason):
    frame = opening_moves("abab", "cd").assign(stand_in=0)
    frame.loc[3, list(change)] = list(change.values())
    log = normalise(frame)
    assert list(exclusions(log)) == [*["interrupted"] * 3, reason, "", ""]
    assert len(counted(log, keep_interrupted=True)) == 5 + (reason == "interrupted")


def test_a_stand_in_is_known_in_later_games_too():
    frame = opening_moves("ab", "ab").assign(actor=["human"] * 3 + ["computer"])
    assert list(exclusions(normalise(frame))) == ["", "", "interrupted", "computer"]


def test_practice_is_neither_counted_nor_numbered():
    log = normalise(opening_moves(*["ab"] * 11).assign(practice=[1, 1] + [0] * 20))
    assert list(counted(log)["game_number"][::2]) == list(range(1, 11))


def test_the_table_of_participants_brings_covariates(tmp_path):
    people = pd.DataFrame({"participant": ["s0", "s1"], "outcome": "completed", "Age": [20, 31]})
    assert list(read_log(*files(tmp_path, table(), people))["Age"]) == [20, 20, 20, 31, 20]
    with pytest.raises(InputError, match="line 4: participant 's0' is listed twice"):
        read_log(*files(tmp_path, table(), pd.concat([people, people])))
