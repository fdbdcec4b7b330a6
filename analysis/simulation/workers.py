"""Where simulated studies run: on this machine's cores, or on a Ray cluster."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from joblib import Parallel

from solver.errors import InputError

RAY_SETTINGS: Final = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, on every system. Otherwise Ray finds this machine's address by opening a
    # socket toward a public name server. A driver does not need it: it takes its node's address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
"""Ray reads these from the environment when it is imported."""


@contextmanager
def workers(jobs: int, ray_address: str | None) -> Iterator[Parallel]:
    """`jobs` counts processes, and -1 takes every core."""
    if jobs < 1 and jobs != -1:
        raise InputError(f"jobs must be a whole number from 1, or -1 for every core, not {jobs}.")
    if ray_address is None:
        with Parallel(jobs) as parallel:
            yield parallel
    else:
        with _joined(ray_address) as cores:
            count = cores if jobs == -1 else min(jobs, cores)
            with Parallel(count, backend="ray", batch_size=1) as parallel:
                yield parallel


@contextmanager
def _joined(address: str) -> Iterator[int]:
    """Yields the cluster's cores. Never starts a cluster, whose head would query cloud metadata."""
    host, _, port = address.rpartition(":")
    if address != "auto" and (not host or "/" in host or not port.isdecimal()):
        raise InputError(f"A Ray cluster's address is HOST:PORT or auto, not {address!r}.")
    os.environ.update(RAY_SETTINGS)
    try:
        import ray
        from ray.util.joblib import register_ray
    except ImportError:
        raise InputError("Ray is not installed. Install it with: pip install ray") from None
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.WARNING)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(f"Could not join a Ray cluster at {address}: {error}") from None
    try:
        register_ray()
        yield int(ray.cluster_resources()["CPU"])
    finally:
        ray.shutdown()
