"""Makes a package's results from its data. Building a package and rebuilding it both run this."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Final

import numpy as np
import pandas as pd

from analysis.games import analysis_in
from analysis.logs.read import with_described_games
from analysis.logs.reading import Reading
from analysis.logs.sources import gather, manifests_of
from analysis.pipeline import Analysis, analyze_sources

SETTINGS: Final = "analysis.json"
DATA: Final = "data"
RESULTS: Final = "results"
REBUILT: Final = "rebuilt"
TOLERANCE: Final = 1e-6
"""Another processor or number of threads may round differently."""


def make_results(package: Path, out: Path) -> Analysis:
    settings = json.loads((package / SETTINGS).read_text("utf-8"))
    # The package names its analyses, so that none of this needs jrg to be installed.
    data, primary = [package / DATA], settings["primary"]
    manifests = manifests_of(data)
    games = with_described_games([*map(analysis_in, settings["analyses"])], manifests)
    analysis = analyze_sources(
        gather(data, games, manifests, Reading()),
        settings["formulas"],
        settings["keep_interrupted"],
        primary and tuple(primary),
        [package / name for name in settings["rules"]],
    )
    analysis.write(out)
    (out / "results.json").write_text(json.dumps(analysis.to_dict(), indent=2), encoding="utf-8")
    return analysis


def differences(published: Path, rebuilt: Path) -> Iterator[str]:
    """The files that are missing or whose numbers differ. Every table and figure has a CSV."""
    for path in sorted(path for path in published.rglob("*") if path.is_file()):
        name = path.relative_to(published).as_posix()
        if not (rebuilt / name).exists():
            yield f"{name} was not rebuilt."
        elif path.suffix == ".csv" and not _same_numbers(path, rebuilt / name):
            yield f"{name} differs."


def _same_numbers(first: Path, second: Path) -> bool:
    if first.read_bytes() == second.read_bytes():
        return True
    one, other = (pd.read_csv(path, low_memory=False) for path in (first, second))
    numbers = list(one.select_dtypes("number"))
    return bool(
        one.shape == other.shape
        and numbers == list(other.select_dtypes("number"))
        and one.drop(columns=numbers).equals(other.drop(columns=numbers))
        and np.allclose(one[numbers], other[numbers], TOLERANCE, TOLERANCE, equal_nan=True)
    )


def main(package: Path) -> int:
    make_results(package, package / REBUILT)
    problems = list(differences(package / RESULTS, package / REBUILT))
    compared = len(list((package / RESULTS).rglob("*.csv")))
    print(*problems or [f"Rebuilt: all {compared} files of numbers match {RESULTS}/."], sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
