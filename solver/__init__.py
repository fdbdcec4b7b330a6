"""The rules and solutions of the games."""

from solver.errors import JrgError
from solver.race.rules import Race

__all__ = ["JrgError", "Race"]
