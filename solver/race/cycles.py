"""Pure equilibria of cycles.

Busts pass the turn round without changing the scores, so the rotations of a score tuple depend on
each other: they form a cycle. Once each seat has a plan, the cycle's values solve

    value[seat, p] = wins[seat, p] + q[seat] * value[seat + 1, p - 1].

The plans are an equilibrium if each seat's value after its own bust lies in its plan's interval.
Best responses find one. If two seats have other plans nearby, every choice among those is tried.
"""

from typing import Any, Final, NamedTuple

import numpy as np

from solver.race.dice import Floats, Ints
from solver.race.lanes import WIDTH, kernel, step
from solver.race.plans import BUST, HIGH, LOW, WINS, Table, best_plan, hold_value

ROUNDS: Final = 8
SLACK: Final = 1e-14
"""Relative rounding error that is forgiven at the ends of an interval."""
DISTINCT: Final = 1e-12
"""Equilibria count as two if a value differs by more than this."""
MOST_EQUILIBRIA: Final = 16
TIE_BREAK: Final = 1e-9
"""How much more a seat's risk counts for each seat that it leads."""


class Work(NamedTuple):
    """One thread's working space, for the cycle in hand."""

    columns: Ints
    """`[seat]`: the rivals' scores, as one number."""
    plans: Floats
    """`[seat]`: the plan that it plays."""
    busts: Floats
    """`[seat]`: its value after its own bust."""
    menus: Floats
    """`[seat, i]`: the plans that it might play, from the boldest down."""
    sizes: Ints
    """`[seat]`: the length of its menu, or 0 if it sees the same scores as an earlier seat."""
    found: Floats
    """`[i]`: an equilibrium's risk of busts, its number in the search, and its `busts`."""
    spare: Floats


def empty_work(table: Table) -> Work:
    players, width = table.players, WINS + table.players + WIDTH
    return Work(
        columns=np.zeros(players, np.int64),
        plans=np.zeros((players, width)),
        busts=np.zeros(players),
        menus=np.zeros((players, table.goal + 1, width)),
        sizes=np.zeros(players, np.int64),
        found=np.zeros((MOST_EQUILIBRIA, 2 + players)),
        spare=np.zeros(table.chances.shape[1]),
    )


@step
def _before(seat: int, players: int) -> int:
    return (seat if seat else players) - 1


@step
def _bust_value(plans: Floats, seat: int, players: int) -> Any:
    wins, stuck, mover = 0.0, 1.0, seat
    for place in range(1, players):
        mover = _before(mover, players)
        wins = plans[mover, WINS + place] + plans[mover, BUST] * wins
        stuck *= plans[mover, BUST]
    return (wins + stuck * plans[seat, WINS]) / (1 - stuck * plans[seat, BUST])


@step
def _content(work: Work, seat: int, players: int) -> Any:
    """Whether this seat's plan is its best."""
    bust = work.busts[seat] = _bust_value(work.plans, seat, players)
    low, high = work.plans[seat, LOW], work.plans[seat, HIGH]
    return bust * (1 + SLACK) >= low and bust * (1 - SLACK) <= high


@step
def _take_turns(table: Table, scores: Ints, work: Work) -> bool:
    """Best responses, one seat at a time. Whether they settled."""
    players = table.players
    seat = content = 0
    for attempt in range(ROUNDS * players):
        seat = _before(seat, players)
        if attempt < players:
            row, bust = work.columns[seat] * table.goal + scores[seat], 0.5
            if scores[seat] + 2 < table.goal:  # A guess, from the trend of the next two scores.
                bust = max(2 * hold_value(table, row + 1) - hold_value(table, row + 2), 0.0)
        elif _content(work, seat, players):
            content += 1
            if content == players:
                return True
            continue
        else:
            content, bust = 0, work.busts[seat]
        best_plan(table, work.columns[seat], scores[seat], bust, work.plans[seat], work.spare)
    return False


@step
def _nearby(bust: float, window: float) -> tuple[float, float]:
    margin = window * bust * (1 - bust)
    return bust - margin, bust + margin


@step
def _wavering(work: Work, players: int, window: float) -> int:
    """How many seats have another plan nearby. One alone cannot make a second equilibrium."""
    count = 0
    for seat in range(players):
        low, high = _nearby(work.busts[seat], window)
        count += low < work.plans[seat, LOW] or high > work.plans[seat, HIGH]
    return count


@step
def _copy(source: Floats, target: Floats, length: int) -> None:
    for i in range(length):
        target[i] = source[i]


@step
def _list_plans(table: Table, scores: Ints, work: Work, seat: int, window: float) -> int:
    """Fills a menu with every plan that is best somewhere in the window. Returns its length."""
    menu, size, known = work.menus[seat], 0, work.plans[seat]
    low, bust = _nearby(work.busts[seat], window)
    while size < len(menu):
        if known[LOW] <= bust < known[HIGH]:
            _copy(known, menu[size], WINS + table.players)
        else:
            best_plan(table, work.columns[seat], scores[seat], bust, menu[size], work.spare)
        edge = menu[size, LOW]
        if size and menu[size, BUST] == menu[size - 1, BUST]:
            menu[size - 1, LOW] = edge  # They differ only at totals that are never reached.
        else:
            size += 1
        if edge <= max(low, 0.0):
            break
        bust = edge * (1 - SLACK)
    return size


@step
def _pick(work: Work, number: int, players: int, period: int, everyone: bool) -> None:
    """Plays the choice of plans with this number, like seats alike.

    Unless `everyone`, it changes only the plans that differ from the number before.
    """
    for seat in range(period):
        number, pick = divmod(number, work.sizes[seat])
        for like in range(seat, players, period):
            _copy(work.menus[seat, pick], work.plans[like], WINS + players)
        if pick and not everyone:
            break


@step
def _risk(scores: Ints, work: Work, players: int) -> float:
    """The sum of the chances of a bust. Where two seats could swap plans, the leader plays safe."""
    risk = 0.0
    for seat in range(players):
        led = 0
        for other in range(players):
            lead = scores[seat] - scores[other]
            led += (lead if lead else work.columns[seat] - work.columns[other]) > 0
        risk += work.plans[seat, BUST] * (1 + TIE_BREAK * led)
    return risk


@step
def _record(work: Work, count: int, number: int, risk: float, players: int) -> int:
    """Files the plans being played by their risk, unless they are known. The new count."""
    for known in range(count):
        gap = 0.0
        for seat in range(players):
            gap = max(gap, abs(work.found[known, 2 + seat] - work.busts[seat]))
        if gap <= DISTINCT:
            return count
    rank = count
    while rank and work.found[rank - 1, 0] > risk:
        _copy(work.found[rank - 1], work.found[rank], 2 + players)
        rank -= 1
    work.found[rank, 0], work.found[rank, 1] = risk, number
    _copy(work.busts, work.found[rank, 2:], players)
    return count + 1


@step
def _search(scores: Ints, work: Work, players: int, period: int) -> int:
    """Tries every choice of plans from the menus. Returns how many are equilibria."""
    choices, count = 1, 0
    for seat in range(period):
        choices *= work.sizes[seat]
    for number in range(choices):
        _pick(work, number, players, period, everyone=number == 0)
        seat = 0
        while seat < players and _content(work, seat, players):
            seat += 1
        if seat == players and count < MOST_EQUILIBRIA:
            count = _record(work, count, number, _risk(scores, work, players), players)
    return count


@step
def _take_seats(table: Table, scores: Ints, work: Work) -> int:
    """Starts on a cycle. Returns its period: the turns until the mover sees the same scores."""
    period = players = table.players
    column, top = 0, 1
    for seat in range(1, players):
        column, top = column * table.goal + scores[seat], top * table.goal
    work.columns[0] = column
    for seat in range(1, players):
        column = column * table.goal + scores[seat - 1] - scores[seat] * top
        work.columns[seat] = column
        if seat < period and column == work.columns[0] and scores[seat] == scores[0]:
            period = seat
    return period


@step
def _write_values(table: Table, scores: Ints, work: Work) -> None:
    players = table.players
    for seat in range(players):
        value, mover = work.busts[seat], seat
        for place in range(players):
            value = work.plans[mover, WINS + place] + work.plans[mover, BUST] * value
            mover = _before(mover, players)
            table.win[(work.columns[mover] * table.goal + scores[mover]) * players + place] = value


@kernel
def settle(table: Table, cycles: Ints, counts: Ints, work: Work, window: float, rank: int) -> int:
    """Solves `cycles`, a score tuple each, in order, and notes how many equilibria each has.

    Stops at one with no pure equilibrium, leaving its menus in `work`. Returns how many it solved.
    """
    players = table.players
    for index in range(len(cycles)):
        scores, count = cycles[index], 1
        period = _take_seats(table, scores, work)
        settled = _take_turns(table, scores, work)
        if not settled or period < players or _wavering(work, players, window) > 1:
            for seat in range(players):
                size = _list_plans(table, scores, work, seat, window) if seat < period else 0
                work.sizes[seat] = size
            count = _search(scores, work, players, period)
            if count == 0:
                return index
            chosen = work.found[min(rank, count - 1)]
            _pick(work, int(chosen[1]), players, period, everyone=True)
            _copy(chosen[2:], work.busts, players)
        counts[index] = count
        _write_values(table, scores, work)
    return len(cycles)
