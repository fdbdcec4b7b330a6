"""The rules and solutions of the games."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solver.coins.rules import CoinGame
from solver.errors import JrgError
from solver.race.rules import Race
from solver.race.size import check_size

if TYPE_CHECKING:
    from solver.race.solution import Solution
    from solver.race.solving import solve

__all__ = ["CoinGame", "JrgError", "Race", "Solution", "check_size", "solve"]

# These need numpy, which a program that only plays by the rules should not wait for.
_ON_FIRST_USE = {"Solution": "solver.race.solution", "solve": "solver.race.solving"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_ON_FIRST_USE[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
