"""The exact code that an analysis ran: its packages, whole, and its libraries' versions."""

import ast
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_OWN = "jrg"
_OWN_PACKAGES = ("analysis", "design", "jrg", "solver")
_NOT_FOR_ANALYSIS = {"lab", "otree", "ray"}


def bundle(modules: Sequence[str], scripts: Sequence[Path], folder: Path) -> list[str]:
    """Copies these modules' packages to `folder`, and those that they and the scripts import.

    A library is not copied. Returns a pin for each, and for all that those need.
    """
    providers = metadata.packages_distributions()
    roots = {module.partition(".")[0] for module in modules}
    waiting, libraries = {*roots, *_imports(scripts)}, set[str]()
    done = {*sys.stdlib_module_names, *_NOT_FOR_ANALYSIS}
    folder.mkdir()
    while waiting := waiting - done:
        done.add(name := waiting.pop())
        if name not in roots and _OWN not in providers.get(name, [_OWN]):
            libraries.update(providers[name])
        elif (found := find_spec(name)) and found.submodule_search_locations:
            _copy(Path(next(iter(found.submodule_search_locations))), folder / name)
            waiting.update(_imports((folder / name).rglob("*.py")))
        elif found and found.origin:
            waiting.update(_imports([Path(shutil.copy(found.origin, folder))]))
    for file in metadata.files(_OWN) or ():
        if file.name == "LICENSE":
            shutil.copyfile(str(file.locate()), folder / "LICENSE")
    return pins(libraries)


def _copy(package: Path, to: Path) -> None:
    """A study's own package may hold private notes, so only the files that its code names go."""
    shutil.copytree(package, to, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    if package.name not in _OWN_PACKAGES:
        code = b"".join(file.read_bytes() for file in to.rglob("*.py"))
        for file in filter(Path.is_file, list(to.rglob("*"))):
            if file.suffix != ".py" and file.name.encode() not in code:
                file.unlink()


def _imports(files: Iterable[Path]) -> Iterator[str]:
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def pins(libraries: Collection[str]) -> list[str]:
    """The installed version of each library, and of all that they need."""
    waiting, versions = list(libraries), dict[str, str]()
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in versions:
            versions[name] = metadata.version(name)
            needs = map(Requirement, metadata.requires(name) or ())
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return [f"{name}=={version}" for name, version in sorted(versions.items()) if name != _OWN]
