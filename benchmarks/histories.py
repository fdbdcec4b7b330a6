"""Plays random histories of a study with simulated people, and checks their pay at every step.

Usage: python -m benchmarks.histories [HISTORIES [FIRST_SEED]]
With JRG_TEST_POSTGRES set to a server's URL, they run on PostgreSQL.
"""

import gc
import os
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pytest
import sqlalchemy as sa

# In memory, no commit waits for a disk.
_SCRATCH = next(filter(Path.is_dir, [Path("/dev/shm")]), None)


@contextmanager
def _databases() -> Iterator[Callable[[], str] | None]:
    """Gives a maker of empty databases, and drops them all afterwards."""
    if not (url := os.environ.get("JRG_TEST_POSTGRES")):
        yield None
        return
    server = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.pool.NullPool)
    names: list[str] = []

    def create() -> str:
        names.append(f"jrg_history_{os.urandom(6).hex()}")
        server.execute(f"CREATE DATABASE {names[-1]}")
        return f"{url.rpartition('/')[0]}/{names[-1]}"

    try:
        yield create
    finally:
        for name in names:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def main(histories: int = 10_000, first: int = 0) -> int:
    run: Callable[..., Counter[str]] = import_module("tests.lab.histories.history").run
    gc.freeze()
    happened, failed, start = Counter[str](), [], time.process_time()
    for done, seed in enumerate(range(first, first + histories), 1):
        try:
            with _databases() as new_database:
                happened += run(seed, _SCRATCH, new_database)
        except (Exception, pytest.fail.Exception):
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
