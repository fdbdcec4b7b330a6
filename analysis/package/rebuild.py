"""Rebuilds every table and figure of this replication package, and compares them with results/.

Run it with `python rebuild.py`. It needs nothing but Python, and installs the rest in .venv/.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def changed_files() -> list[str]:
    changed = []
    for line in (PACKAGE / "SHA256SUMS").read_text("utf-8").splitlines():
        digest, name = line.split("  ", 1)
        path = PACKAGE / name
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != digest:
            changed.append(name)
    return changed


def install() -> str:
    """Returns the new environment's Python."""
    print("Installing the pinned libraries in .venv/.", flush=True)
    venv.create(PACKAGE / ".venv", with_pip=True, clear=True)
    python = str(PACKAGE / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "-r", str(PACKAGE / "requirements.txt")]).returncode:
        sys.exit("The libraries could not be installed. Use the Python that README.md names.")
    return python


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-install", action="store_true", help="use this Python's libraries")
    arguments = parser.parse_args()
    changed = changed_files()
    for name in changed:
        print(f"{name} is missing, or has changed since the package was made.", flush=True)
    python = sys.executable if arguments.no_install else install()
    shutil.rmtree(PACKAGE / "rebuilt", ignore_errors=True)
    # With an empty cache, the games are solved anew too.
    with tempfile.TemporaryDirectory() as cache:
        rebuilt = subprocess.run(
            [python, "-m", "analysis.package.reproduce", str(PACKAGE)],
            cwd=PACKAGE / "code",
            env={**os.environ, "JRG_CACHE": cache},
        )
    return rebuilt.returncode or int(bool(changed))


if __name__ == "__main__":
    sys.exit(main())
