"""The `jrg` entry point."""

import atexit
import gc
import sys
import warnings
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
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
    _: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Run, solve and analyse experiments on solved games."""


def _homes() -> dict[str, str]:
    """For each command, its package: the shared one, or a game's. This loads no game."""
    packages = ["jrg.commands", *(f"{game}.commands" for game in installed_packages())]
    return {
        module.name: package
        for package in packages
        if (spec := find_spec(package))
        for module in iter_modules(spec.submodule_search_locations or [])
    }


def build(only: str = "") -> typer.Typer:
    """The command line. Naming a command loads that one alone, which starts much faster."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    homes = _homes()
    for name in [only] if only in homes else sorted(homes):
        module = import_module(f"{homes[name]}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def _print_warning(message: Warning | str, *_: object, **__: object) -> None:
    stderr.print(f"Warning: {message}")


def main() -> None:
    # Libraries make a million objects that live to the end. Scanning them again and again, and
    # once more at exit, would be a tenth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.showwarning = _print_warning
    try:
        build(sys.argv[1] if len(sys.argv) > 1 else "")(prog_name="jrg")
    except (JrgError, OSError) as error:
        stderr.print(f"jrg: {error}")
        sys.exit(2)
