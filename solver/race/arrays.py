"""The solver's two kinds of array."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

Fields = TypeVar("Fields")


def pointers(fields: Fields) -> Fields:
    """In a kernel, points to the arrays: see `compiling.py`. In plain Python, changes nothing."""
    return fields
