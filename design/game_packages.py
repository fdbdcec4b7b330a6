"""The packages that hold installed games. Listing them loads no game, and no slow library."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules

NAMESPACE = "jrg.games"
"""The package of the built-in games, and the group of entry points that name other packages."""


@cache
def installed_packages() -> tuple[str, ...]:
    built_in = iter_modules(import_module(NAMESPACE).__path__, f"{NAMESPACE}.")
    others = entry_points(group=NAMESPACE)
    return (*(found.name for found in built_in if found.ispkg), *(e.module for e in others))
