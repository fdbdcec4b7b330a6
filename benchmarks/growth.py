"""Time and memory of `jrg analyze --out`, from 200 to 2,000 simulated subjects.

Half roll freely and half commit, ten games each. Exits with status 1 if a subject costs more, in
either, between the two larger studies than the limit times as much as between the two smaller.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from analysis.simulation import Population, simulate
from design.configs import load_design

SIZES = (200, 1000, 2000)
LIMIT = 1.5
RUNS = 2


def write_log(subjects: int, path: Path) -> int:
    population = Population(bias=3, bias_spread=2, noise_spread=0.3)
    log = simulate(load_design("free_vs_commit"), population, subjects=subjects // 2, seed=1)
    log.to_csv(path, index=False)
    return len(log)


def analyze(log: Path) -> tuple[float, float]:
    """Processor seconds and peak megabytes, in a process of its own."""
    command = [sys.executable, "-m", "jrg", "analyze", str(log), "--out", str(log.with_suffix(""))]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main() -> int:
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        for subjects in SIZES:
            log = Path(folder) / f"{subjects}.csv"
            # A child's peak memory starts from its parent's, so this process stays small.
            with ProcessPoolExecutor(1) as pool:
                rows = pool.submit(write_log, subjects, log).result()
            seconds, megabytes = map(min, zip(*(analyze(log) for _ in range(RUNS)), strict=True))
            print(f"{subjects:,} subjects, {rows:,} moves: {seconds:.1f} s, {megabytes:,.0f} MB")
            costs.append((seconds, megabytes))
    ratios = []
    for name, (small, middle, large) in zip(
        ("time", "memory"), zip(*costs, strict=True), strict=True
    ):
        early = (middle - small) / (SIZES[1] - SIZES[0])
        ratios.append((large - middle) / (SIZES[2] - SIZES[1]) / early)
        print(f"A later subject takes {ratios[-1]:.2f} times the {name} of an earlier one.")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
