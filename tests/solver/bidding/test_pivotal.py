from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver.bidding import Hex
from solver.bidding.pivotal import rate_cells
from solver.errors import InputError, TooLargeError


def test_three_by_three_has_the_known_chances():
    ratings = rate_cells(Hex(3))
    assert (ratings.pivotal * 128).tolist() == [[13, 26, 39], [26, 41, 26], [39, 26, 13]]
    assert (ratings.win_probability, ratings.bid, ratings.exact) == (0.5, 41 / 256, True)


@st.composite
def positions(draw):
    size = draw(st.integers(1, 7))
    cells = draw(st.lists(st.sampled_from("XO"), min_size=size**2, max_size=size**2))
    for place in draw(st.sets(st.integers(0, size**2 - 1), max_size=8)):
        cells[place] = "."
    return Hex(size), "".join(cells)


@given(positions())
def test_the_kernel_agrees_with_flipping_each_cell_through_the_rules(case):
    board, position = case
    empty = [place for place, cell in enumerate(position) if cell == "."]
    won = np.reshape(
        [
            board.winners(position.replace(".", "{}").format(*marks)) == (0,)
            for marks in product("XO", repeat=len(empty))
        ],
        (2,) * len(empty),
    )
    expected = np.zeros(len(position))
    expected[empty] = [np.mean(won != np.flip(won, axis)) for axis in range(len(empty))]
    ratings = rate_cells(board, position)
    assert ratings.pivotal.ravel().tolist() == expected.tolist()
    assert ratings.win_probability == won.mean()


def test_a_sample_is_within_its_error_of_the_whole():
    position = "X....O..............XO..."
    whole = rate_cells(Hex(5), position, samples=2**21)
    sample = rate_cells(Hex(5), position, samples=100_001, seed=3)
    assert (whole.exact, sample.exact, sample.fillings) == (True, False, 100_001)
    assert 0 < np.abs(sample.pivotal - whole.pivotal).max() < 4 * sample.standard_error
    assert abs(sample.win_probability - whole.win_probability) < 4 * sample.standard_error


def test_the_seed_decides_the_result_and_the_threads_do_not():
    one, three, other = (
        rate_cells(Hex(6), samples=200_000, seed=seed, threads=threads).pivotal
        for seed, threads in ((1, 1), (1, 3), (-2, 1))
    )
    assert (one == three).all() and (one != other).any()


def test_exactly_the_asked_samples_are_counted():
    assert rate_cells(Hex(5), "X...." * 5, samples=77).win_probability == 1


def test_bad_sizes_and_samples_are_named():
    with pytest.raises(InputError, match="1 to 26, not 0"):
        Hex(0)
    with pytest.raises(InputError, match="1 or more"):
        rate_cells(Hex(3), samples=0)
    with pytest.raises(TooLargeError):
        rate_cells(Hex(11), samples=10**12)
