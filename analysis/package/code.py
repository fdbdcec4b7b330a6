"""The exact code that an analysis ran: the source that it imports, and its libraries' versions."""

import ast
import shutil
import sys
from collections.abc import Collection, Iterator, Sequence
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import TypeGuard

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_OWN = "jrg"
_ONLY_FOR_POWER = {"ray"}


def bundle(modules: Sequence[str], scripts: Sequence[Path], folder: Path) -> list[str]:
    """Copies these modules to `folder`, with all that they and the scripts import.

    A library is not copied. Returns a pin for each, and for all that those need.
    """
    providers = metadata.packages_distributions()
    roots = {module.partition(".")[0] for module in modules}
    waiting = [*modules, *(name for script in scripts for name in _imports(_parsed(script), ""))]
    seen, libraries = set[str](), set[str]()
    while waiting:
        name = waiting.pop()
        top, parent = name.partition(".")[0], name.rpartition(".")[0]
        if name in seen or top in sys.stdlib_module_names or top in _ONLY_FOR_POWER:
            continue
        seen.add(name)
        if top not in roots and _OWN not in providers.get(top, [_OWN]):
            libraries.update(providers[top])
        elif found := _source(name):
            _copy(*found, folder)
            package = name if found[0].stem == "__init__" else parent
            waiting += filter(None, [parent, *_imports(_parsed(found[0]), package)])
        elif parent:
            waiting += [parent, *_loaded_on_first_use(parent, name.rpartition(".")[2])]
    for file in metadata.files(_OWN) or ():
        if file.name == "LICENSE":
            shutil.copyfile(str(file.locate()), folder / "LICENSE")
    return _pins(libraries)


def _source(module: str) -> tuple[Path, Path] | None:
    """Its file, and the folder from which it is imported. Nothing is run to find them."""
    top = find_spec(module.partition(".")[0])
    for place in (top.submodule_search_locations or [top.origin or ""]) if top else ():
        root = Path(place).parent
        stem = root.joinpath(*module.split("."))
        for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            # Where a disk ignores letter case, the class Race would pass for the folder race.
            if file.is_file() and stem.name in {path.stem for path in stem.parent.iterdir()}:
                return file, root
    return None


def _copy(file: Path, root: Path, folder: Path) -> None:
    """With it go the files beside it that it names, such as a page's template."""
    source = file.read_bytes()
    named = [
        path
        for path in file.parent.iterdir()
        if path.is_file() and path.suffix != ".py" and file.parent != root
        if any(f"{quote}{path.name}{quote}".encode() in source for quote in "'\"")
    ]
    for path in (file, *named):
        target = folder / path.relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)


def _parsed(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    """The modules, and names in modules, that this code may import when it runs."""
    if isinstance(node, ast.Import):
        yield from (f"{alias.name}.*" for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        module = resolve_name("." * node.level + (node.module or ""), package)
        yield from (f"{module}.{alias.name}" for alias in node.names)
    for child in node.orelse if _is_for_types(node) else ast.iter_child_nodes(node):
        yield from _imports(child, package)


def _is_for_types(node: ast.AST) -> TypeGuard[ast.If]:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def _loaded_on_first_use(package: str, name: str) -> Iterator[str]:
    """A package that loads a name only when it is used lists its home under TYPE_CHECKING."""
    found = _source(package)
    blocks = _parsed(found[0]).body if found and found[0].stem == "__init__" else []
    for block in filter(_is_for_types, blocks):
        for statement in ast.iter_child_nodes(block):
            yield from (n for n in _imports(statement, package) if name in ("*", n.split(".")[-1]))


def _pins(libraries: Collection[str]) -> list[str]:
    waiting, versions = list(libraries), dict[str, str]()
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in versions and name != _OWN:
            versions[name] = metadata.version(name)
            needs = map(Requirement, metadata.requires(name) or ())
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return [f"{name}=={version}" for name, version in sorted(versions.items())]
