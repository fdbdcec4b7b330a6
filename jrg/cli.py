"""The `jrg` entry point."""

import ast
import atexit
import gc
import re
import sys
import sysconfig
import warnings
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated

import typer

from design.game_packages import installed_packages
from jrg.output import stderr
from solver.errors import JrgError


def _print_version(asked: bool) -> None:
    if asked:
        print(f"jrg {version('jrg')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Run, solve and analyse experiments on solved games."""


def _modules() -> dict[str, str]:
    """For each command, its module: a shared one, or a game's. This loads no game."""
    packages = ["jrg.commands", *(f"{game}.commands" for game in installed_packages())]
    return {
        module.name: f"{package}.{module.name}"
        for package in packages
        if (spec := find_spec(package))
        for module in iter_modules(spec.submodule_search_locations or [])
    }


def _description(module: str) -> str | None:
    """The docstring of the module's `command`, or else its own, read without running it."""
    spec = find_spec(module)
    assert spec and spec.origin
    tree = ast.parse(Path(spec.origin).read_bytes())
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return ast.get_docstring(next((node for node in functions if node.name == "command"), tree))


def build(asked: str = "") -> typer.Typer:
    """The command line, with only the command asked for loaded: the libraries take seconds."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    modules = _modules()
    if asked not in modules:
        for name in sorted(modules):
            app.command(name, help=_description(modules[name]))(lambda: None)
    elif hasattr(module := import_module(modules[asked]), "app"):
        app.add_typer(module.app, name=asked)
    else:
        app.command(asked)(module.command)
    return app


def _print_warning(message: Warning | str, *_: object, **__: object) -> None:
    stderr.print(f"Warning: {message}")


def main() -> None:
    # Libraries make a million objects that live to the end. Scanning them again and again, and
    # once more at exit, would be a tenth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.showwarning = _print_warning
    # A newer Python's remarks on a library's code would read as a fault in the user's study.
    libraries = re.escape(sysconfig.get_path("purelib"))
    warnings.filterwarnings("ignore", category=SyntaxWarning, module=libraries)
    try:
        asked = next((word for word in sys.argv[1:] if not word.startswith("-")), "")
        build(asked)(prog_name="jrg")
    except (JrgError, OSError) as error:
        stderr.print(f"jrg: {error}")
        sys.exit(2)
