"""What a public address allows. A table holds one visitor's or two friends' run of games."""

from typing import NamedTuple


class Quota(NamedTuple):
    in_all: int
    for_one_address: int


TABLES = Quota(300, 40)
THINKING_TABLES = Quota(24, 8)
"""Those whose computer searches for each move. Each has one search under way at most."""
GAMES_AT_A_TABLE = 20
MOVES_AT_A_TABLE = 10_000
"""Players who agree to can keep a game going without end."""

# Seconds since the last move, after which a table is cleared.
KEPT_FOR_ONE = 2 * 3600
KEPT_FOR_FRIENDS = 24 * 3600

# A table gives way to a new one that is over a quota after so many seconds with no page open,
EMPTY_FOR_ONE = 30
EMPTY_FOR_FRIENDS = 15 * 60
# or with no move.
IDLE = 30 * 60
