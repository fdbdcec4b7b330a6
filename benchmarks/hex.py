"""Fillings a second on 11×11: the Hex kernel against a compiled flood fill for each cell.

The yardstick floods a filling once to find its winner, and again with each cell flipped. Both run
on one thread for the ratio. Exits with status 1 if that is under the target, or if they disagree.
"""

import sys
import time
from collections.abc import Callable

import numba
import numpy as np
from numpy.typing import NDArray

from solver.bidding.hex import STEPS, Hex
from solver.bidding.pivotal import rate_cells

SIZE = 11
TARGET = 50
FLOODED, RATED = 20_000, 8_000_000


@numba.njit()
def crosses_win(
    crosses: NDArray[np.bool_], seen: NDArray[np.bool_], stack: NDArray[np.int64]
) -> bool:
    seen[:] = False
    top = 0
    for cell in range(SIZE):
        if crosses[cell]:
            seen[cell], stack[top], top = True, cell, top + 1
    while top:
        top -= 1
        row, column = divmod(stack[top], SIZE)
        if row == SIZE - 1:
            return True
        for down, right in STEPS:
            if 0 <= row + down < SIZE and 0 <= column + right < SIZE:
                cell = (row + down) * SIZE + column + right
                if crosses[cell] and not seen[cell]:
                    seen[cell], stack[top], top = True, cell, top + 1
    return False


@numba.njit()
def flood_for_each_cell(fillings: NDArray[np.bool_]) -> NDArray[np.float64]:
    pivotal = np.zeros(SIZE**2)
    seen, stack = np.empty(SIZE**2, dtype=np.bool_), np.empty(SIZE**2, dtype=np.int64)
    for crosses in fillings:
        winner = crosses_win(crosses, seen, stack)
        for cell in range(SIZE**2):
            crosses[cell] = not crosses[cell]
            pivotal[cell] += crosses_win(crosses, seen, stack) != winner
            crosses[cell] = not crosses[cell]
    return pivotal / len(fillings)


def rate(
    name: str, fillings: int, run: Callable[[int], NDArray[np.float64]]
) -> tuple[float, NDArray[np.float64]]:
    run(10)
    began = time.perf_counter()
    pivotal = run(fillings).ravel()
    speed = fillings / (time.perf_counter() - began)
    print(f"{name:34}{speed:14,.0f} fillings a second")
    return speed, pivotal


def main() -> None:
    fillings = np.random.default_rng(0).random((FLOODED, SIZE**2)) < 0.5
    board = Hex(SIZE)
    slow, flooded = rate(
        "A flood for each cell", FLOODED, lambda n: flood_for_each_cell(fillings[:n])
    )
    fast, rated = rate(
        "The kernel", RATED, lambda n: rate_cells(board, samples=n, threads=1).pivotal
    )
    rate("The kernel, on every thread", RATED, lambda n: rate_cells(board, samples=n).pivotal)
    gap = np.max(np.abs(flooded - rated) / np.sqrt(rated * (1 - rated) / FLOODED))
    print(f"Ratio: {fast / slow:.0f} (target {TARGET}). Widest gap: {gap:.1f} standard errors.")
    sys.exit(bool(fast / slow < TARGET or gap > 5))


if __name__ == "__main__":
    main()
