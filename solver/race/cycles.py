"""Pure equilibria of cycles.

Busts pass the turn round without changing the scores, so the rotations of a score tuple depend on
each other: they form a cycle. Once each seat has a plan, the cycle's values solve

    value[seat, p] = wins[seat, p] + q[seat] * value[seat + 1, p - 1].

The plans are an equilibrium if each seat's value after its own bust lies in its plan's interval.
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


class Work(NamedTuple):
    """One thread's working space, for the cycle in hand."""

    columns: Ints
    """`[seat]`: the rivals' scores, as one number."""
    menus: Floats
    """`[seat, i]`: plans, from the boldest down."""
    sizes: Ints
    """`[seat]`: the length of its menu, or 0 if it sees the same scores as an earlier seat."""
    picks: Ints
    """`[seat]`: which plan of its menu the seat plays."""
    values: Floats
    """`[seat, p]`, when it is that seat's turn; p counts from it."""
    found: Floats
    """`[i, seat, p]`: the values of each equilibrium found."""
    risks: Floats
    spare: Floats


def empty_work(table: Table) -> Work:
    players = table.players
    return Work(
        columns=np.zeros(players, np.int64),
        menus=np.zeros((players, table.goal + 1, WINS + players + WIDTH)),
        sizes=np.zeros(players, np.int64),
        picks=np.zeros(players, np.int64),
        values=np.zeros((players, players)),
        found=np.zeros((MOST_EQUILIBRIA, players, players)),
        risks=np.zeros(MOST_EQUILIBRIA),
        spare=np.zeros(table.chances.shape[1]),
    )


@step
def _after(seat: int, players: int) -> int:
    return seat + 1 if seat + 1 < players else 0


@step
def _evaluate(work: Work, players: int) -> None:
    """The values of the picked plans."""
    stuck = 1.0
    for seat in range(players):
        stuck *= work.menus[seat, work.picks[seat], BUST]
    for player in range(players):
        value = 0.0
        for lap in range(2):
            seat = player
            for p in range(1, players + 1):
                seat = (seat if seat else players) - 1
                plan, place = work.menus[seat, work.picks[seat]], p if p < players else 0
                value = plan[WINS + place] + plan[BUST] * value
                work.values[seat, place] = value
            if lap == 0:
                value /= 1 - stuck


@step
def _bust_value(work: Work, seat: int, players: int) -> Any:
    return work.values[_after(seat, players), players - 1]


@step
def _discontent(work: Work, players: int) -> int:
    """The first seat whose plan is not its best, or -1."""
    for seat in range(players):
        plan, bust = work.menus[seat, work.picks[seat]], _bust_value(work, seat, players)
        if bust * (1 + SLACK) < plan[LOW] or bust * (1 - SLACK) > plan[HIGH]:
            return seat
    return -1


@step
def _take_turns(table: Table, scores: Ints, work: Work) -> bool:
    """Best responses, one seat at a time. Whether they settled."""
    players = table.players
    for attempt in range(ROUNDS * players):
        if attempt < players:
            seat = attempt
            row, bust = work.columns[seat] * table.goal + scores[seat], 0.5
            if scores[seat] + 2 < table.goal:  # A guess, from the trend of the next two scores.
                bust = max(2 * hold_value(table, row + 1) - hold_value(table, row + 2), 0.0)
        else:
            _evaluate(work, players)
            seat = _discontent(work, players)
            if seat < 0:
                return True
            bust = _bust_value(work, seat, players)
        best_plan(table, work.columns[seat], scores[seat], bust, work.menus[seat, 0], work.spare)
    return False


@step
def _nearby(work: Work, seat: int, players: int, window: float) -> tuple[float, float]:
    bust = _bust_value(work, seat, players)
    margin = window * bust * (1 - bust)
    return bust - margin, bust + margin


@step
def _wavering(work: Work, players: int, window: float) -> int:
    """How many seats have another plan nearby. One alone cannot make a second equilibrium."""
    count = 0
    for seat in range(players):
        low, high = _nearby(work, seat, players, window)
        count += low < work.menus[seat, 0, LOW] or high > work.menus[seat, 0, HIGH]
    return count


@step
def _list_plans(table: Table, scores: Ints, work: Work, period: int, window: float) -> None:
    """Fills the menus with every plan that is best somewhere in the window."""
    for seat in range(period):
        menu, size = work.menus[seat], 0
        low, bust = _nearby(work, seat, table.players, window)
        while size < len(menu):
            if size or bust > menu[0, HIGH] or bust < menu[0, LOW]:
                best_plan(table, work.columns[seat], scores[seat], bust, menu[size], work.spare)
            edge = menu[size, LOW]
            if size and menu[size, BUST] == menu[size - 1, BUST]:
                menu[size - 1, LOW] = edge  # They differ only at totals that are never reached.
            else:
                size += 1
            if edge <= max(low, 0.0):
                break
            bust = edge * (1 - SLACK)
        work.sizes[seat] = size
    for seat in range(period, table.players):
        work.sizes[seat] = 0
        for i in range(work.sizes[seat % period]):
            for j in range(WINS + table.players):
                work.menus[seat, i, j] = work.menus[seat - period, i, j]


@step
def _record(work: Work, count: int, players: int) -> int:
    """Adds the picked plans to the equilibria found, unless they are there. The new count."""
    for known in range(count):
        gap = 0.0
        for seat in range(players):
            for p in range(players):
                gap = max(gap, abs(work.found[known, seat, p] - work.values[seat, p]))
        if gap <= DISTINCT:
            return count
    work.risks[count] = 0.0
    for seat in range(players):
        work.risks[count] += work.menus[seat, work.picks[seat], BUST]
        for p in range(players):
            work.found[count, seat, p] = work.values[seat, p]
    return count + 1


@step
def _search(work: Work, players: int, period: int) -> int:
    """Tries every choice of plans in which like seats play alike. How many are equilibria."""
    count = 0
    while count < MOST_EQUILIBRIA:
        _evaluate(work, players)
        if _discontent(work, players) < 0:
            count = _record(work, count, players)
        seat = 0
        while seat < period and work.picks[seat] + 1 == work.sizes[seat]:
            work.picks[seat] = 0
            seat += 1
        if seat == period:
            break
        work.picks[seat] += 1
        for seat in range(period, players):
            work.picks[seat] = work.picks[seat - period]
    return count


@step
def _ranked(work: Work, count: int, rank: int) -> int:
    """The equilibrium with this rank, counting from the one with the least risk of busts."""
    for candidate in range(count):
        safer = 0
        for other in range(count):
            safer += (work.risks[other], other) < (work.risks[candidate], candidate)
        if safer == min(rank, count - 1):
            return candidate
    return 0


@step
def _take_seats(table: Table, scores: Ints, work: Work) -> int:
    """Starts on a cycle. Returns its period: the turns until the mover sees the same scores."""
    period = players = table.players
    for seat in range(players):
        column, rival = 0, seat
        for _ in range(players - 1):
            rival = _after(rival, players)
            column = column * table.goal + scores[rival]
        work.columns[seat], work.picks[seat] = column, 0
        if 0 < seat < period and column == work.columns[0] and scores[seat] == scores[0]:
            period = seat
    return period


@kernel
def settle(table: Table, cycles: Ints, counts: Ints, work: Work, window: float, rank: int) -> int:
    """Solves `cycles`, a score tuple each, in order, and notes how many equilibria each has.

    Stops at one with no pure equilibrium, leaving its menus in `work`. Returns how many it solved.
    """
    players = table.players
    for index in range(len(cycles)):
        scores, values, count = cycles[index], work.values, 1
        period = _take_seats(table, scores, work)
        settled = _take_turns(table, scores, work)
        if not settled or period < players or _wavering(work, players, window) > 1:
            _list_plans(table, scores, work, period, window)
            count = _search(work, players, period)
            if count == 0:
                return index
            values = work.found[_ranked(work, count, rank)]
        counts[index] = count
        for seat in range(players):
            row = work.columns[seat] * table.goal + scores[seat]
            for p in range(players):
                table.win[row * players + p] = values[_after(seat, players), p]
    return len(cycles)
