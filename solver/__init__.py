"""The rules and solutions of the games."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solver.coins.rules import CoinGame
from solver.errors import JrgError
from solver.race.rules import Race
from solver.race.size import check_size

if TYPE_CHECKING:
    from solver.race.solution import Solution, solve

__all__ = ["CoinGame", "JrgError", "Race", "Solution", "check_size", "solve"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # These need numpy, which a program that only plays by the rules should not wait for.
        if name in ("Solution", "solve"):
            return getattr(import_module("solver.race.solution"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
