"""The cache, saved files, limits and progress."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from solver import Race, Solution, check_size, solve
from solver.errors import InputError, TooLargeError
from solver.race import equilibrium, size, solving
from solver.race.profiles import win_probabilities

RACE = Race(2, 40)


@pytest.fixture
def searches(tmp_path, monkeypatch):
    """The races searched, from an empty cache."""
    monkeypatch.setenv("JRG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(solving, "_remembered", {})
    search, races = equilibrium.find_equilibrium, []

    def counted(race, *others):
        races.append(race)
        return search(race, *others)

    monkeypatch.setattr(equilibrium, "find_equilibrium", counted)
    return races


def as_a_new_process(race=RACE):
    solving._remembered.clear()
    return solve(race)


def entry():
    (path,) = solving.cache_folder().glob("*.npz")
    return path


def test_a_race_is_solved_once(searches):
    first = solve(RACE)
    assert solve(RACE) is first
    assert np.array_equal(as_a_new_process().win, first.win)
    assert solve(Race(2, 40, max_dice=5)).race.max_dice == 5
    assert solve(Race(2, 40, die=(6, 5, 4, 3, 2, 0))).race.die[0] == 6
    assert searches == [RACE]


def test_threads_that_ask_at_once_share_one_search(searches):
    with ThreadPoolExecutor(4) as pool:
        assert len({solution.start for solution in pool.map(solve, [RACE] * 4)}) == 1
    assert searches == [RACE]


def test_races_that_differ_share_no_entry(searches):
    races = [RACE, Race(2, 41), Race(2, 40, "commit"), Race(2, 40, "commit", 3), Race(3, 40)]
    races += [
        Race(2, 40, "plan", die=(0, 1, 2)),
        Race(2, 40, die=(0, 12)),
        Race(2, 40, die=(0, 1, 3)),
    ]
    assert len({as_a_new_process(race).start for race in races * 2}) == len(races)
    assert searches == races


def test_without_the_cache_nothing_is_read_or_written(searches):
    solve(RACE, cache=False)
    assert not solving.cache_folder().exists()
    solve(RACE)
    solve(RACE, cache=False)
    assert len(searches) == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not an archive",
        lambda data: data[: len(data) // 2],
        lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:],
        lambda data: data.replace(b"win.npy", b"won.npy"),
    ],
    ids=["empty", "text", "cut short", "one bit", "an array missing"],
)
def test_a_damaged_entry_is_recomputed_and_replaced(searches, damage):
    win = solve(RACE).win
    entry().write_bytes(damage(entry().read_bytes()))
    for _ in range(2):
        assert np.array_equal(as_a_new_process().win, win)
    assert len(searches) == 2


def test_another_race_under_this_name_is_recomputed(searches):
    solve(RACE)
    solve(Race(2, 10), cache=False).save(entry())
    assert as_a_new_process().race == RACE


def test_a_cache_that_cannot_be_written_only_warns(searches):
    solving.cache_folder().write_text("a file, where the folder should be")
    with pytest.warns(UserWarning, match="could not be cached"):
        assert solve(RACE).exploitability < 1e-12


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full_disk(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    solution, path = solve(RACE), tmp_path / "race.npz"
    solution.save(path)
    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(OSError, match=r"No space.*race\.npz"):
        solution.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert Solution.load(path).start == solution.start


def test_a_saved_solution_keeps_its_mixtures_and_flags(tmp_path):
    solution = solve(Race(3, 62))
    solution.save(tmp_path / "race.npz")
    loaded = Solution.load(tmp_path / "race.npz")
    assert np.array_equal(loaded.win, solution.win)
    for name in ("race", "mixes", "counts", "exploitability", "seconds", "rank"):
        assert getattr(loaded, name) == getattr(solution, name)


def test_a_saved_solution_keeps_its_method_and_die(tmp_path):
    race = Race(2, 12, "plan", die=(3, 0, 1))
    solve(race).save(tmp_path / "race.npz")
    assert Solution.load(tmp_path / "race.npz").race == race


@pytest.mark.parametrize(
    ("number", "race"), [(1, Race(2, 12, "commit", 3)), (2, Race(2, 12, "plan", die=(3, 0, 1)))]
)
def test_a_file_of_each_format_opens(number, race):
    old, new = Solution.load(Path(__file__).with_name(f"solution-format-{number}.npz")), solve(race)
    assert old.race == new.race
    assert old.action_values((3, 4)) == pytest.approx(new.action_values((3, 4)), abs=1e-14)


@pytest.mark.parametrize("method", ["free-roll", "commit", "plan"])
def test_a_position_of_a_cached_race_is_valued_without_numba(searches, method):
    solve(Race(method=method))
    program = (
        f"import sys, solver; race = solver.Race(method={method!r});"
        "solver.solve(race).move_values(race.start()); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize("rule", ["apply", "legal_moves", "start", "winners", "faces", "_end_turn"])
def test_a_subclass_with_rules_of_its_own_is_refused(rule):
    variant = type("Variant", (Race,), {rule: lambda *_: None})(2, 40)
    for work in (solve, check_size, lambda race: win_probabilities(race, ["random"] * 2)):
        with pytest.raises(InputError, match=f"Variant changes the race's {rule}, "):
            work(variant)


def test_a_subclass_with_the_same_rules_is_solved():
    @dataclass(frozen=True)
    class Named(Race):
        goal: int = 40
        label: str = "short"

    assert (solve(Named()).race, solve(Named()).start) == (Named(), solve(RACE).start)


def test_a_file_from_a_later_release_says_so(tmp_path):
    np.savez(tmp_path / "later.npz", format=3)
    with pytest.raises(InputError, match="newer jrg"):
        Solution.load(tmp_path / "later.npz")


def test_a_shared_solution_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        solve(RACE).win[0, 0, 0] = 1


@pytest.mark.parametrize(
    ("race", "cause"),
    [
        (Race(6, 100), "6 players to 100 needs 72,000.0 GB"),
        (Race(10**9, 10**9), "at most 16 players"),
        (Race(2, 2001), "at most 2000 points"),
        (Race(2, 10, "commit", 201), "at most 200 dice"),
    ],
)
def test_a_race_that_is_too_large_is_refused_before_any_work(searches, race, cause):
    for cache in (True, False):
        with pytest.raises(TooLargeError, match=cause):
            solve(race, cache=cache)
    assert not searches


def test_a_container_s_memory_limit_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(size, "CONTAINER_LIMIT", tmp_path / "memory.max")
    size.CONTAINER_LIMIT.write_text("max\n")
    check_size(Race(4, 60))
    size.CONTAINER_LIMIT.write_text("500000000\n")
    with pytest.raises(TooLargeError, match=r"needs 0\.6 GB .* spare 0\.4 GB"):
        check_size(Race(4, 60))


def test_progress_rises_to_the_end():
    shares = []
    solve(Race(3, 45), cache=False, progress=shares.append)
    assert len(shares) > 10 and shares == sorted(shares)
    assert shares[0] < 0.05 and shares[-1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("scores", "turn_total", "cause"),
    [
        ((0,), 0, "needs 2 scores"),
        ((0, 40), 0, "from 0 to 39"),
        ((-1, 0), 0, "from 0 to 39"),
        ((0.5, 0), 0, "whole numbers"),
        ((30, 0), 10, "from 0 to 9, not 10"),
        ((30, 0), -1, "from 0 to 9, not -1"),
    ],
)
def test_a_position_outside_the_race_is_refused(scores, turn_total, cause):
    with pytest.raises(InputError, match=cause):
        solve(RACE).action_values(scores, turn_total)
