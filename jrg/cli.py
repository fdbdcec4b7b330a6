"""The `jrg` entry point."""

import sys
from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules
from typing import Annotated

import typer

from jrg import games
from solver.errors import JrgError


def _print_version(asked: bool) -> None:
    if asked:
        print(f"jrg {version('jrg')}")
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Run, solve and analyse experiments on solved games."""


def build(only: str = "") -> typer.Typer:
    """The command line. Naming a command loads that one alone, which starts much faster."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    own = [f"jrg.games.{game.name}.commands" for game in iter_modules(games.__path__)]
    homes = {
        module.name: package
        for package in ("jrg.commands", *own)
        for module in iter_modules(import_module(package).__path__)
    }
    for name in [only] if only in homes else sorted(homes):
        module = import_module(f"{homes[name]}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def main() -> None:
    try:
        build(sys.argv[1] if len(sys.argv) > 1 else "")(prog_name="jrg")
    except (JrgError, OSError) as error:
        print(f"jrg: {error}", file=sys.stderr)
        sys.exit(2)
