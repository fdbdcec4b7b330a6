"""Plays random histories of a study with simulated people, and checks their pay at every step.

Usage: python -m benchmarks.histories [HISTORIES [FIRST_SEED]]
"""

import gc
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

# In memory, no commit waits for a disk.
_SCRATCH = next(filter(Path.is_dir, [Path("/dev/shm")]), None)


def main(histories: int = 10_000, first: int = 0) -> int:
    run: Callable[..., Counter[str]] = import_module("tests.lab.histories.history").run
    gc.freeze()
    happened, failed, start = Counter[str](), [], time.process_time()
    for done, seed in enumerate(range(first, first + histories), 1):
        try:
            happened += run(seed, _SCRATCH)
        except Exception:
            failed.append(seed)
            print(f"Seed {seed}: {traceback.format_exc()}", file=sys.stderr)
        if done % 500 == 0:
            print(f"{done} played, {len(failed)} failed", file=sys.stderr)
    for name, count in sorted(happened.items()):
        print(f"{name:>20} {count:>8,}")
    seconds = time.process_time() - start
    print(f"{histories:,} histories in {seconds:.0f} processor-seconds. Failed: {failed or 'none'}")
    return len(failed)


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
