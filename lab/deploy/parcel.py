"""What goes to the server: this very jrg as a wheel, its libraries' versions, and the study."""

import hashlib
import io
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from analysis.package.code import pins
from design.apps import FIRST_APP, LAST_APP, game_apps
from lab.record.known_sessions import KNOWN_SESSIONS_FILE
from lab.study.backup import SQLITE_FILES
from lab.study.folder import own_files
from lab.study.payments import PAYMENTS_FOLDER
from lab.study.payments.restores import RESTORES_FILE
from lab.study.secrets import SECRETS_FILE

_PACKAGES = ("analysis", "design", "jrg", "lab", "solver", FIRST_APP, LAST_APP)
_DESCRIPTIONS = ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE")
_OWN_LIBRARIES = "requirements.txt"


def pack(study: Path, archive: Path, facts: Mapping[str, str], with_data: bool) -> None:
    """`facts` become small files for `host.sh`. The data go only to a server that has none."""
    jrg = metadata.distribution("jrg")
    libraries = study / _OWN_LIBRARIES
    program = {
        f"jrg-{jrg.version}-py3-none-any.whl": _wheel(jrg),
        "pins.txt": "\n".join(pins(["jrg"])).encode(),
        _OWN_LIBRARIES: libraries.read_bytes() if libraries.exists() else b"",
    }
    version = hashlib.sha256(b"".join(program.values())).hexdigest()[:16]
    contents = {f"program/{name}": content for name, content in program.items()}
    contents |= {name: text.encode() for name, text in {**facts, "version": version}.items()}
    # A checkout on Windows may have changed the line ends, which bash would not forgive.
    contents["host.sh"] = Path(__file__).with_name("host.sh").read_text("utf-8").encode()
    with tarfile.open(archive, "w:gz", dereference=True) as parcel:
        for name, content in contents.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            parcel.addfile(entry, io.BytesIO(content))
        for folder, files in (("own", own_files(study)), ("data", _data(study) * with_data)):
            for path in files:
                parcel.add(path, f"{folder}/{path.relative_to(study).as_posix()}")


def _data(study: Path) -> list[Path]:
    databases = [name + log for name in SQLITE_FILES for log in ("", "-wal")]
    named = (*databases, SECRETS_FILE, RESTORES_FILE, KNOWN_SESSIONS_FILE)
    files = [*(study / name for name in named), *(study / PAYMENTS_FOLDER).rglob("*")]
    return [path for path in files if path.is_file()]


def _wheel(jrg: metadata.Distribution) -> bytes:
    """Made from the running code, whether that came from a clone, a wheel or a git address."""
    described = f"jrg-{jrg.version}.dist-info"
    with ZipFile(packed := io.BytesIO(), "w") as wheel:
        # A ZipInfo has a fixed date, so the same code gives the same wheel.
        for name, path in _code({*_PACKAGES, *game_apps()}):
            wheel.writestr(ZipInfo(name), path.read_bytes())
        for name in _DESCRIPTIONS:
            wheel.writestr(ZipInfo(f"{described}/{name}"), jrg.read_text(name) or "")
        wheel.writestr(ZipInfo(f"{described}/RECORD"), "")
    return packed.getvalue()


def _code(packages: Iterable[str]) -> Iterator[tuple[str, Path]]:
    for package in sorted(packages):
        spec = find_spec(package)
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.relative_to(folder).parts:
                yield path.relative_to(folder.parent).as_posix(), path
