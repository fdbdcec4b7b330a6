"""Times a fresh clone to its first served page, beside an older commit, and prints one JSON object.

Run it as `./run python -m benchmarks.fresh_clone [--baseline COMMIT]`, on Linux or macOS. Each
clone starts with empty caches and without uv, so it downloads everything. The processor time
counts every process that the clone started, and depends less on the network and on other load.
"""

import json
import os
import resource
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import requests
import typer

from lab.simulated.server import client

ROOT = Path(__file__).resolve().parents[1]
_PATIENCE = 1800


def newcomers_environment(folder: Path) -> dict[str, str]:
    """No cache, no uv, and nothing of this checkout's own environment but its base Python."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHON", "VIRTUAL_ENV", "DATABASE_URL", "JRG_"))
    }
    path = [
        place
        for place in os.get_exec_path()
        if Path(place).parent != Path(sys.prefix) and not shutil.which("uv", path=place)
    ]
    return inherited | {
        "PATH": os.pathsep.join(path),
        "PYTHON": str(Path(sys.executable).resolve()),
        **{name: str(folder / name) for name in ("PIP_CACHE_DIR", "UV_CACHE_DIR", "JRG_CACHE")},
    }


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def wait_for_page(server: subprocess.Popen[bytes], url: str) -> bool:
    deadline = time.monotonic() + _PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return client().get(url, timeout=_PATIENCE).ok
        except requests.ConnectionError:
            time.sleep(0.1)
    return False


def measure(commit: str) -> dict[str, float]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory(prefix="jrg-clone-") as name:
        folder = Path(name)
        clone, log = folder / "jrg", folder / "log"
        began, processor = time.monotonic(), processor_seconds()
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "-C", clone, "checkout", "--quiet", commit], check=True)
        command, env = ["./run", "jrg", "serve", "--port", str(port)], newcomers_environment(folder)
        with (
            log.open("wb") as out,
            subprocess.Popen(command, cwd=clone, env=env, stdout=out, stderr=out) as server,
        ):
            try:
                served = wait_for_page(server, f"http://127.0.0.1:{port}/login")
                seconds = time.monotonic() - began
            finally:
                server.terminate()
        if not served:
            sys.exit(f"{commit} served no page:\n{log.read_text('utf-8', 'replace')}")
        files = (path for path in clone.rglob("*") if path.is_file())
        return {
            "seconds": round(seconds, 1),
            "processor_seconds": round(processor_seconds() - processor, 1),
            "megabytes": round(sum(path.lstat().st_size for path in files) / 1e6),
        }


def main(
    baseline: Annotated[str, typer.Option(help="The commit to compare with.")] = "9662f3b",
) -> None:
    head = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).strip()
    now, before = measure(head), measure(baseline)
    ratios = {name: round(now[name] / before[name], 2) for name in now}
    print(json.dumps({"now": now, "baseline": before, "ratio": ratios}))


if __name__ == "__main__":
    typer.run(main)
