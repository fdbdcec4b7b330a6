"""The rules and solutions of the games."""

from solver.coins.rules import CoinGame
from solver.errors import JrgError
from solver.race.rules import Race
from solver.race.size import check_size
from solver.race.solution import Solution
from solver.race.solving import solve

__all__ = ["CoinGame", "JrgError", "Race", "Solution", "check_size", "solve"]
