"""Hex by Monte Carlo: each empty cell's chance of being pivotal.

Fill the empty cells by coin tosses. A cell is pivotal if its colour then decides the winner. With
random turns, best play wins as often as such a filling does, and the best cell is the one most
likely to be pivotal (Peres, Schramm, Sheffield and Wilson, 2007). Taking a cell adds half that
chance to one's own, so half of it is also the Richman bid.

A cell is pivotal exactly when it touches chains from all four sides of the board. So four floods
rate every cell of a filling. Each bit of a machine word holds another filling, and the floods sweep
WORDS words at once, on the processor's vector lanes.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Final

import numba
import numpy as np
from numpy.typing import NDArray

from solver.bidding.grid import EMPTY, MARKS
from solver.bidding.hex import Hex
from solver.errors import InputError, TooLargeError

WORDS: Final = 16
BATCH: Final = 64 * WORDS
MOST_SAMPLES: Final = 10**9
_BATCHES_PER_TASK: Final = 64
_NONE: Final = np.uint64(0)
_ALL: Final = ~_NONE
# Bit i of entry k is bit k of i, so that a word counts from 0 to 63.
_COUNTING: Final = np.array(
    [sum(1 << i for i in range(64) if i >> k & 1) for k in range(6)], dtype=np.uint64
)

Words = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Ratings:
    pivotal: NDArray[np.float64]
    """By row and column; 0 for a cell that is taken."""
    win_probability: float
    """X's, with random turns."""
    fillings: int
    exact: bool
    """Whether every filling was counted, which is done when they are no more than the samples."""

    @property
    def bid(self) -> float:
        """The Richman bid, as a share of all chips."""
        return float(self.pivotal.max()) / 2

    @property
    def standard_error(self) -> float:
        """The most that it can be, for any one of these probabilities."""
        return 0.0 if self.exact else 0.5 / float(np.sqrt(self.fillings))


def rate_cells(
    board: Hex,
    position: str | None = None,
    *,
    samples: int = 1_000_000,
    seed: int = 0,
    threads: int | None = None,
) -> Ratings:
    """Rates `position`, or the empty board. The result does not depend on the threads."""
    if samples < 1:
        raise InputError(f"The number of samples must be 1 or more, not {samples}.")
    if samples > MOST_SAMPLES:
        raise TooLargeError(f"{samples:,} samples are past the limit of {MOST_SAMPLES:,}.")
    position = board.start() if position is None else board.read(position)
    cells = np.array([(MARKS + EMPTY).index(cell) for cell in position], dtype=np.int64)
    every = 2 ** position.count(EMPTY)
    fillings, key = min(samples, every), _mix(np.uint64(seed % 2**64))

    def count(first: int) -> NDArray[np.int64]:
        last = min(first + BATCH * _BATCHES_PER_TASK, fillings)
        return _count(cells, board.size, first, last, np.uint64(key), every == fillings)

    threads = threads or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    with ThreadPoolExecutor(threads) as pool:
        counts = np.zeros(cells.size + 1, dtype=np.int64)
        for part in pool.map(count, range(0, fillings, BATCH * _BATCHES_PER_TASK)):
            counts += part
    pivotal = counts[:-1].reshape(board.size, board.size) / fillings
    return Ratings(pivotal, float(counts[-1] / fillings), fillings, every == fillings)


@numba.njit(cache=True, nogil=True)
def _count(
    cells: NDArray[np.int64], size: int, first: int, last: int, key: np.uint64, exact: bool
) -> NDArray[np.int64]:
    """How often each cell is pivotal in the fillings from `first` to `last`; then X's wins.

    The arrays hold the board by rows inside a border one cell wide, with WORDS words to a cell.
    """
    width = size + 2
    stones = np.zeros((2, width * width * WORDS), dtype=np.uint64)
    chains = np.zeros((4, width * width * WORDS), dtype=np.uint64)
    counts = np.zeros(cells.size + 1, dtype=np.int64)
    for start in range(first, last, BATCH):
        _fill(stones, cells, size, start // 64, key, exact)
        for side in range(4):
            _flood(chains[side], stones[side // 2], size, side)
        for word in range(min(WORDS, (last - start + 63) // 64)):
            wanted = _ALL >> np.uint64(max(0, start + 64 * (word + 1) - last))
            won = _NONE
            for cell in range(cells.size):
                at = _place(cell, size) + word
                won |= chains[0, at] & chains[1, at]
                if cells[cell] == 2:
                    pivotal = wanted
                    for side in range(4):
                        pivotal &= _touches(chains[side], at, width)
                    counts[cell] += _ones(pivotal)
            counts[-1] += _ones(won & wanted)
    return counts


@numba.njit(cache=True, nogil=True)
def _fill(
    stones: Words, cells: NDArray[np.int64], size: int, first_word: int, key: np.uint64, exact: bool
) -> None:
    """Filling number i depends only on i and the key: it is a hash of them, or the bits of i."""
    empty = 0
    for cell in range(cells.size):
        at = _place(cell, size)
        for word in range(WORDS):
            number = first_word + word
            if cells[cell] != 2:
                crosses = _NONE if cells[cell] else _ALL
            elif not exact:
                crosses = _mix(key + np.uint64(number * cells.size + cell))
            elif empty < 6:
                crosses = _COUNTING[empty]
            else:
                crosses = _ALL if number >> (empty - 6) & 1 else _NONE
            stones[0, at + word], stones[1, at + word] = crosses, ~crosses
        empty += cells[cell] == 2


@numba.njit(cache=True, nogil=True)
def _flood(chain: Words, stones: Words, size: int, side: int) -> None:
    """Marks the stones joined to a side: the top, bottom, left or right."""
    width = size + 2
    chain[:] = _NONE
    edge = (size + 1) * (side % 2)
    for along in range(1, size + 1):
        at = (edge * width + along if side < 2 else along * width + edge) * WORDS
        for word in range(WORDS):
            chain[at + word] = _ALL
    backward, grown = side % 2 == 1, _ALL
    while grown:
        grown = _NONE
        for step in range(width + 1, width * (size + 1) - 1):
            at = (width * width - 1 - step if backward else step) * WORDS
            for word in range(WORDS):
                here = np.uint64(at + word)
                new = stones[here] & _touches(chain, at + word, width) & ~chain[here]
                chain[here] |= new
                grown |= new
        backward = not backward


@numba.njit(inline="always")
def _touches(chain: Words, at: int, width: int) -> np.uint64:
    # Unsigned indices spare numba its check for negative ones, which would stop vectorisation.
    row, u = width * WORDS, np.uint64
    above = chain[u(at - row)] | chain[u(at - row + WORDS)]
    below = chain[u(at + row)] | chain[u(at + row - WORDS)]
    return np.uint64(above | below | chain[u(at - WORDS)] | chain[u(at + WORDS)])


@numba.njit(inline="always")
def _place(cell: int, size: int) -> int:
    return ((cell // size + 1) * (size + 2) + cell % size + 1) * WORDS


@numba.njit(cache=True)
def _mix(counter: np.uint64) -> np.uint64:
    """SplitMix64."""
    z = counter * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


@numba.njit(inline="always")
def _ones(word: np.uint64) -> int:
    """The compiler turns this loop into one instruction."""
    ones = 0
    while word:
        word &= word - np.uint64(1)
        ones += 1
    return ones
