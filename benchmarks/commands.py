"""How long a user waits for a command, in seconds and in units of `python -c "import numpy"`.

Each time is the median of several on the clock, taken in turns. `--against DIR` measures another
checkout too, in the same run, with that checkout's own `.venv`. It prints a Markdown table.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated, Final

import typer

UNIT: Final = "`import numpy`"
FIRST: Final = "`jrg analyze --out`, the first time"
COMMANDS: Final = {
    UNIT: ["-c", "import numpy"],
    "`jrg --help`": ["-m", "jrg", "--help"],
    "`jrg --version`": ["-m", "jrg", "--version"],
    "`jrg advise`, from the cache": ["-m", "jrg", "advise", "41", "49", "--turn-total", "27"],
    "`jrg analyze --out`, 96 subjects": ["-m", "jrg", "analyze", "log.csv", "--out", "report"],
}
SIMULATE: Final = "-m jrg simulate --design free_vs_commit --subjects 48 --seed 1 --out log.csv"


def seconds(python: Path, folder: Path, caches: Path, arguments: list[str]) -> float:
    variables = {name: str(caches / name) for name in ("JRG_CACHE", "NUMBA_CACHE_DIR")}
    environment = os.environ | variables | {"PYTHONDONTWRITEBYTECODE": ""}
    began = perf_counter()
    subprocess.run(
        [python, *arguments], cwd=folder, env=environment, check=True, capture_output=True
    )
    return perf_counter() - began


def rounds(python: Path) -> Iterator[dict[str, float]]:
    with TemporaryDirectory(prefix="jrg-commands-") as name:
        folder = Path(name)
        for arguments in (SIMULATE.split(), *COMMANDS.values()):
            seconds(python, folder, folder, arguments)
        while True:
            times = {row: seconds(python, folder, folder, words) for row, words in COMMANDS.items()}
            with TemporaryDirectory(prefix="jrg-caches-") as empty:
                times[FIRST] = seconds(python, folder, Path(empty), [*COMMANDS.values()][-1])
            yield times


def main(
    repeats: Annotated[int, typer.Option(min=1)] = 3,
    against: Annotated[Path | None, typer.Option(help="A checkout to compare with.")] = None,
) -> None:
    pythons = [Path(sys.executable), *([against / ".venv/bin/python"] if against else [])]
    checkouts = [rounds(python) for python in pythons]
    taken = [[next(checkout) for checkout in checkouts] for _ in range(repeats)]
    unit = median(times[UNIT] for turn in taken for times in turn)
    for row in (*COMMANDS, FIRST):
        medians = [median(times[row] for times in own) for own in zip(*taken, strict=True)]
        print(f"| {row} |", *(f"{each:.2f} s, {each / unit:.1f} units |" for each in medians))


if __name__ == "__main__":
    typer.run(main)
