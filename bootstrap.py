"""Runs a command in the checkout's own environment, and makes that environment on first use.

`run` and `run.cmd` start this with whichever Python they find, so it must work on 3.8 and later
with the standard library alone. It leaves finding a suitable Python, and installing, to uv.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = sys.platform == "win32"
PROGRAMS = VENV / ("Scripts" if WINDOWS else "bin")
PYTHON = PROGRAMS / ("python.exe" if WINDOWS else "python")
STAMP = VENV / "stamp"
UV_VERSION = "0.13.15"
UV_FOLDER = VENV / "uv"

_PINS = "requirements.txt"
_PARTS = {
    "jrg": ["--editable", ".", "pip"],
    "the PostgreSQL driver": ["--editable", ".[postgres]"],
    "the test tools": ["--requirement", _PINS],
}
_UV_PAGE = "https://docs.astral.sh/uv/getting-started/installation/"


class SetupError(Exception):
    """Says what the user must do."""


def supported_minors() -> range:
    """oTree refuses Python 3.15, and on two platforms some libraries lack wheels for others."""
    if sys.platform == "darwin" and os.uname().machine == "x86_64":
        return range(11, 14)
    if sysconfig.get_platform() == "win-arm64":
        return range(13, 15)
    return range(11, 15)


def parts_for(command: list[str]) -> list[str]:
    """`jrg` and `otree` need no test tools. Any other command gets all that is pinned."""
    if command[0] not in ("jrg", "otree"):
        return list(_PARTS)
    on_postgres = os.environ.get("DATABASE_URL", "").startswith("postgres")
    return ["jrg", "the PostgreSQL driver"] if on_postgres else ["jrg"]


def prepare(parts: list[str]) -> None:
    """Installs those parts that the stamp does not list."""
    pins = (ROOT / _PINS).read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    # The path is part of the stamp because an environment breaks when its folder moves.
    heading = str(zlib.crc32(os.fsencode(ROOT) + pins))
    stamp = STAMP.read_text("utf-8").splitlines() if STAMP.exists() and PYTHON.exists() else []
    if stamp[:1] != [heading]:
        stamp = [heading]
    missing = [part for part in parts if part not in stamp]
    if not missing:
        return
    print(f"Installing {', '.join(missing)} in {VENV}. This happens once.", file=sys.stderr)
    if not _environment_works():
        _make_environment()
    wanted = [word for part in missing for word in _PARTS[part]]
    if not _uv("pip", "install", "--python", str(PYTHON), "--constraint", _PINS, *wanted):
        raise SetupError(
            "The libraries could not be installed, for the reason above. "
            "Check the network, and try again. See docs/install.md."
        )
    STAMP.write_text("\n".join(stamp + missing), "utf-8")


def _environment_works() -> bool:
    with suppress(OSError):
        made_here = str(VENV) in (PROGRAMS / "activate").read_text("utf-8", "replace")
        return made_here and _is_supported(str(PYTHON))
    return False


def _is_supported(python: str) -> bool:
    check = f"import sys; sys.exit(sys.version_info[1] not in {supported_minors()})"
    with suppress(OSError):
        return subprocess.run([python, "-c", check], capture_output=True).returncode == 0
    return False


def _make_environment() -> None:
    minors = supported_minors()
    versions = f"3.{minors[0]} to 3.{minors[-1]}" if len(minors) > 1 else f"3.{minors[0]}"
    advice = (
        f"jrg needs Python {versions}. Install Python 3.{minors[-1]} from "
        "https://www.python.org/downloads/, beside any other, and run the same command again."
    )
    if os.environ.get("PYTHON") and not _is_supported(sys.executable):
        raise SetupError(f"PYTHON names Python 3.{sys.version_info[1]}, so unset it. {advice}")
    suitable = sys.version_info[1] in minors and VENV not in Path(sys.executable).parents
    request = sys.executable if suitable else f">=3.{minors.start},<3.{minors.stop}"
    for old in VENV.glob("*"):
        if old != UV_FOLDER:
            shutil.rmtree(old) if old.is_dir() and not old.is_symlink() else old.unlink()
    if not _uv("venv", "--no-project", "--allow-existing", "--python", request, str(VENV)):
        raise SetupError(f"No suitable Python was found, and none could be downloaded. {advice}")


def _uv(*arguments: str) -> bool:
    # A university's proxy is trusted through the system's certificates, and not through uv's own.
    environment = {"UV_SYSTEM_CERTS": "1", **os.environ}
    command = [_find_uv(), "--quiet", *arguments]
    return subprocess.call(command, cwd=ROOT, env=environment, stdout=sys.stderr) == 0


def _find_uv() -> str:
    own = os.pathsep.join(str(UV_FOLDER / name) for name in ("bin", "Scripts"))
    found = shutil.which("uv") or shutil.which("uv", path=own)
    if not found:
        _fetch_uv()
        found = shutil.which("uv", path=own)
    if not found:
        raise SetupError(
            "pip could not fetch uv, the installer, for the reason above. Check the network, "
            f"or install uv yourself ({_UV_PAGE}). Then run the same command again."
        )
    return found


def _fetch_uv() -> None:
    pin = ["--quiet", "--disable-pip-version-check", "--only-binary=uv", f"uv=={UV_VERSION}"]
    environment = {**os.environ, "PIP_ROOT_USER_ACTION": "ignore", "PIP_USER": "0"}
    if find_spec("pip"):
        install = [sys.executable, "-m", "pip", "install", "--upgrade", f"--target={UV_FOLDER}"]
    elif subprocess.call([sys.executable, "-m", "venv", str(UV_FOLDER)], stdout=sys.stderr) == 0:
        # Debian's Python has pip only inside an environment.
        install = [str(UV_FOLDER / PYTHON.relative_to(VENV)), "-m", "pip", "install"]
    else:
        return
    subprocess.call([*install, *pin], env=environment, stdout=sys.stderr)


def run(command: list[str]) -> int:
    # uv leaves Python to compile each library on first use. Unsaved, that would slow every start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["VIRTUAL_ENV"] = str(VENV)
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    # Windows would look in the current folder first.
    own = PROGRAMS / (f"{command[0]}.exe" if WINDOWS else command[0])
    program = str(own) if own.is_file() else shutil.which(command[0])
    if program is None:
        print(f"There is no command {command[0]!r}.", file=sys.stderr)
        return 127
    if not WINDOWS:
        os.execv(program, [program, *command[1:]])
    # Ctrl-C reaches the command too, which must have time to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([program, *command[1:]])


def main(command: list[str]) -> int:
    if not command:
        name = ".\\run" if WINDOWS else "./run"
        print(f"Usage: {name} COMMAND..., such as: {name} jrg serve", file=sys.stderr)
        return 2
    try:
        prepare(parts_for(command))
    except (SetupError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return run(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
