"""Starts the worker's tasks at low priority, so that they delay no move, and follows them."""

import asyncio
import atexit
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil

from lab.admin import worker
from solver.errors import InputError

JOBS_FOLDER = ".downloads"

_MOST_RUNNING = 4
_MOST_KEPT = 5
"""Of each task."""
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
# Numerical libraries would otherwise take every core.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_CRASHED = "It stopped before it had finished. The server's terminal may show why."


class Job:
    """One run of a task, with a folder of its own."""

    def __init__(self, parent: Path, task: str, arguments: dict[str, Any]) -> None:
        self.task, self.arguments = task, arguments
        self.name = secrets.token_hex(8)
        self.started = time.time()
        self.folder = parent / self.name
        self.folder.mkdir(parents=True)
        request = json.dumps({"task": task, "arguments": arguments})
        (self.folder / worker.REQUEST_FILE).write_text(request, "utf-8")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__, self.folder],
            stdin=subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD,
        )
        with suppress(psutil.Error):
            psutil.Process(self._process.pid).nice(_LOW_PRIORITY)

    @property
    def running(self) -> bool:
        return "step" in self.status()

    def status(self) -> dict[str, Any]:
        """The `step` and its `share` of the way while it runs; then its `result` or `error`."""
        alive, status = self._process.poll() is None, {"step": "Working", "share": 0.0}
        with suppress(FileNotFoundError, PermissionError):
            status = json.loads((self.folder / worker.STATUS_FILE).read_text("utf-8"))
        return {"error": _CRASHED} if "step" in status and not alive else status

    async def result(self) -> worker.Result:
        """Waits for the end. Raises InputError if the task failed."""
        while self.running:
            await asyncio.sleep(0.05)
        status = self.status()
        if "error" in status:
            raise InputError(status["error"])
        return dict(status["result"])

    def stop(self) -> None:
        self._process.kill()


class Jobs:
    """Those of one server. Their files hold subjects' ids, so none outlasts the server."""

    def __init__(self, folder: Path) -> None:
        self.by_name: dict[str, Job] = {}
        self._folder = folder
        self.close()

    def start(self, task: str, **arguments: Any) -> Job:
        """A second request for what is being made joins the first."""
        running = [job for job in self.by_name.values() if job.running]
        for job in running:
            if (job.task, job.arguments) == (task, arguments):
                return job
        if len(running) >= _MOST_RUNNING:
            raise InputError(f"{len(running)} things are being made. Wait until one is ready.")
        ended = [job for job in self.by_name.values() if job.task == task and job not in running]
        for old in ended[:-_MOST_KEPT]:
            shutil.rmtree(self.by_name.pop(old.name).folder, ignore_errors=True)
        job = Job(self._folder, task, arguments)
        self.by_name[job.name] = job
        return job

    def latest(self, task: str, **arguments: Any) -> Job | None:
        alike = (j for j in self.by_name.values() if (j.task, j.arguments) == (task, arguments))
        return max(alike, key=lambda job: job.started, default=None)

    def close(self) -> None:
        for job in self.by_name.values():
            job.stop()
        shutil.rmtree(self._folder, ignore_errors=True)


@cache
def jobs() -> Jobs:
    made = Jobs(Path.cwd() / JOBS_FOLDER)
    atexit.register(made.close)
    return made
