"""Other labs' files: their headings, encodings and formats, and their faulty games."""

import warnings

import pandas as pd
import pytest

from analysis import read_log
from analysis.logs.reading import Reading
from analysis.pipeline import analyze_files
from solver.coins.rules import CoinGame
from solver.errors import InputError
from tests.analysis.bidding.played import scripted
from tests.analysis.coins.logs import noisy, simulated_log
from tests.analysis.race.played import EXAMPLE, content, play, saved, table
from tests.support.commands import jrg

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
