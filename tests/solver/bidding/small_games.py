"""Random small games, given as tables."""

from dataclasses import dataclass

from hypothesis import strategies as st

from solver.bidding import DRAW

ENDS = {0: (0,), 1: (1,), 2: DRAW}


@dataclass
class TableGame:
    """Positions are numbers. `table[position]` lists each seat's targets; the last is the start."""

    table: dict

    def start(self):
        return max(self.table)

    def moves(self, position, seat):
        return [f"to {target}" for target in self.table[position][seat]]

    def play(self, position, seat, move):
        return int(move.removeprefix("to "))

    def winners(self, position):
        return ENDS.get(position, ())


@st.composite
def games(draw, impartial=False):
    """In an impartial game both seats have the same moves, so moving never hurts."""
    table = {}
    for position in range(len(ENDS), len(ENDS) + draw(st.integers(1, 8))):
        targets = st.lists(st.integers(0, position - 1), min_size=1, max_size=3, unique=True)
        first = draw(targets)
        table[position] = (first, first if impartial else draw(targets))
    return TableGame(table)
