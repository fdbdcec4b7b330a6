import pytest

from lab.study.export import export
from solver.errors import InputError
from tests.support.commands import jrg, jrg_json
from tests.support.files import read_rows

SMALL = ["--subjects", 12, "--set", "games=2", "--set", "goal=50", "--set", "practice_games=0"]


def test_it_recovers_a_planted_shortfall_and_touches_no_study(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", "postgresql:///a_real_study?host=/nowhere")
    (earlier := tmp_path / "out/coin_decisions.csv").parent.mkdir()
    earlier.write_text("participant,actor\na,simulated\n")
    result = jrg_json(capsys, "pilot", "--out", "out", "--shortfall", 8, "--noise", 1, *SMALL)
    assert not earlier.exists()
    assert len(result["treatments"]) == 3
    for treatment in result["treatments"]:
        assert treatment["shortfall"]["estimate"] == pytest.approx(8, abs=2.5)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert {row["actor"] for row in read_rows(tmp_path / "out/decisions.csv")} == {"simulated"}
    assert "simulated" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_players_without_bias_show_none_and_a_seed_fixes_the_play(tmp_path, capsys):
    def play(folder):
        options = ["--design", "free_vs_commit", "--shortfall", 0, "--noise", 0, *SMALL]
        result = jrg_json(capsys, "pilot", "--out", tmp_path / folder, *options)
        rows = read_rows(tmp_path / folder / "decisions.csv")
        return result, sorted((r["game"], int(r["turn"]), r["action"], r["faces"]) for r in rows)

    (result, moves), (_, again) = play("first"), play("second")
    assert moves == again
    for treatment in result["treatments"]:
        assert abs(treatment["shortfall"]["estimate"]) < 1
        assert treatment["verdict"] == "none"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--design", "comit"], "'commit'"),
        (["--set", "goal"], "NAME=VALUE"),
        (["--noise", -1], "noise"),
        (["--study", "no such folder"], "no such folder"),
    ],
)
def test_a_bad_option_is_named(tmp_path, capsys, options, message):
    status, _, error = jrg(capsys, "pilot", "--out", tmp_path, *options)
    assert (status, message in error) == (2, True)


@pytest.mark.parametrize("name", ["decisions.csv", "coin_decisions.csv", "participants.csv"])
@pytest.mark.parametrize(
    "text",
    [b"participant\nann\n", b"actor\nsimulated\nhuman\n", b"game,actor\n1,\n", b"\xff\xfea\0"],
)
def test_real_data_are_never_replaced(tmp_path, capsys, name, text):
    (tmp_path / name).write_bytes(text)
    status, _, error = jrg(capsys, "pilot", "--out", tmp_path)
    assert (status, f"{name} exists" in error) == (2, True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [text]


def test_an_export_is_not_mixed_with_another_s_log(tmp_path):
    assert export([], tmp_path) == export([], tmp_path)
    (tmp_path / "bidding_decisions.csv").touch()
    with pytest.raises(InputError, match=r"bidding_decisions\.csv is from another export"):
        export([], tmp_path)
