"""The earlier home of `arrays.py`."""

from solver.race.arrays import Floats as Floats
from solver.race.arrays import Ints as Ints
