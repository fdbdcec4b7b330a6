"""The exact code that an analysis ran: jrg's own source, and the versions of its libraries."""

import ast
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("analysis", "design", "jrg/games", "solver")
_ONLY_FOR_POWER = {"ray"}


def copy_source(folder: Path) -> None:
    for package in _PACKAGES:
        unwanted = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(_ROOT / package, folder / package, ignore=unwanted)
    (folder / "jrg" / "__init__.py").touch()
    for file in metadata.files("jrg") or ():
        if file.name == "LICENSE":
            shutil.copyfile(str(file.locate()), folder / "LICENSE")


def pinned_requirements(folder: Path) -> list[str]:
    """The installed version of each library that the source imports, and of all that those need."""
    providers = metadata.packages_distributions()
    modules = set(_imports(folder)) - {*_PACKAGES, "jrg", "lab", *_ONLY_FOR_POWER}
    waiting = [name for module in modules for name in providers.get(module, ())]
    versions: dict[str, str] = {}
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in versions:
            versions[name] = metadata.version(name)
            needs = map(Requirement, metadata.requires(name) or ())
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def _imports(folder: Path) -> Iterator[str]:
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.split(".")[0]
