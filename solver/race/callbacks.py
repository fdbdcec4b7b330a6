"""The functions that a caller gives the solver."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solver.race.arrays import Floats, Ints

Strategy = Callable[["Ints"], "Floats"]
"""From `(n, players)` scores, the mover's first, to probabilities. By free roll, of holding at each
turn total from 0: `(n, goal)`. By commit or plan, of each option from 1: `(n, options)`."""

Progress = Callable[[float], None]
"""Is told the share of the work done, from 0 to 1."""
