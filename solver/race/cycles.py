"""Pure equilibria of cycles.

Busts pass the turn round without changing the scores, so the rotations of a score tuple depend on
each other: they form a cycle. Once each seat has a policy, the cycle's values solve

    value[seat, p] = wins[seat, p] + (1 - s[seat]) * value[seat + 1, p - 1].

The policies are an equilibrium if each seat's value after its own bust lies in its policy's
interval. Best responses find one. If two seats have other policies nearby, every choice among
those is tried.
"""

from typing import Any, Final, NamedTuple

import numpy as np

from solver.race import best_lottery, best_rolling
from solver.race.arrays import Floats, Ints
from solver.race.compiling import Routine, call, kernel, step, tail, unpack
from solver.race.lanes import WIDTH, empty_lanes
from solver.race.policies import HIGH, LOW, SCORES, WINS, hold_value
from solver.race.rolling import TIE
from solver.race.rules import Race

ROUNDS: Final = 8
SLACK: Final = 1e-14
"""Relative rounding error that is forgiven at the ends of an interval."""
DISTINCT: Final = 1e-12
"""Equilibria count as two if a value differs by more than this."""
MOST_EQUILIBRIA: Final = 16
LEADER_FIRST: Final = 1e-9
"""How much more a seat's risk counts for each seat that it leads."""


class SolvedSoFar(NamedTuple):
    """A race being solved."""

    players: int
    goal: int
    win: Floats
    """`[row, p]`, with room for a load past the end."""
    best_policy: Routine


def empty_table(race: Race) -> SolvedSoFar:
    win = np.zeros(race.goal**race.players * race.players + WIDTH)
    turn = best_lottery if race.turns.lottery else best_rolling
    return SolvedSoFar(race.players, race.goal, win, turn.routine(race, win))


class Work(NamedTuple):
    """One thread's cycles, and its working space for the one in hand."""

    cycles: Ints
    """`[cycle, seat]`: the scores."""
    counts: Ints
    """`[cycle]`: how many equilibria it has."""
    columns: Ints
    """`[seat]`: the rivals' scores, as one number."""
    policies: Floats
    """`[seat, i]`: room for every policy that it might play. A *place* is a flat index here."""
    width: int
    """The floats in one policy."""
    playing: Ints
    """`[seat]`: the place of the policy that it plays."""
    busts: Floats
    """`[seat]`: its value after its own bust."""
    menus: Ints
    """`[i, seat]`: the places of the policies near that one, from the boldest down."""
    longest: int
    """The most policies on a menu."""
    sizes: Ints
    """`[seat]`: the length of its menu, or 0 if it sees the same scores as an earlier seat."""
    numbers: Ints
    """`[i]`: an equilibrium's number among the choices from the menus."""
    risks: Floats
    """`[i]`: its risk of busts."""
    found: Floats
    """`[i, seat]`: its `busts`."""
    turn: Floats
    """Room for `best_policy`. It starts as lanes that have scored and won."""


def empty_work(table: SolvedSoFar, cycles: Ints) -> Work:
    players, width, longest = table.players, WINS + table.players + WIDTH, table.goal + 1
    turn = empty_lanes(2 * table.goal + 1)
    turn[:, :2] = 1
    return Work(
        cycles=cycles,
        counts=np.zeros(len(cycles), np.int64),
        columns=np.zeros(players, np.int64),
        policies=np.zeros(players * (longest + 1) * width),
        width=width,
        playing=np.zeros(players, np.int64),
        busts=np.zeros(players),
        menus=np.zeros((longest, players), np.int64),
        longest=longest,
        sizes=np.zeros(players, np.int64),
        numbers=np.zeros(MOST_EQUILIBRIA, np.int64),
        risks=np.zeros(MOST_EQUILIBRIA),
        found=np.zeros((MOST_EQUILIBRIA, players)),
        turn=turn,
    )


def menus_of(work: Work) -> list[Floats]:
    """For each distinct seat of the cycle in hand, `[i]`: the policies on its menu."""
    fields = np.arange(WINS + len(work.sizes))
    return [
        work.policies[work.menus[:size, seat, None] + fields]
        for seat, size in enumerate(work.sizes)
        if size
    ]


@step
def _bust_value(policies: Floats, playing: Ints, seat: int, players: int) -> Any:
    wins, ends, mover = 0.0, 0.0, seat
    for place in range(1, players):
        mover = (mover if mover else players) - 1
        scores = policies[playing[mover] + SCORES]
        wins = policies[playing[mover] + WINS + place] + (1 - scores) * wins
        ends = scores + (1 - scores) * ends
    own = playing[seat]
    return (wins + (1 - ends) * policies[own + WINS]) / (ends + (1 - ends) * policies[own + SCORES])


@step
def _is_best(policies: Floats, place: int, bust: float) -> Any:
    bust *= 1 - TIE
    low, high = policies[place + LOW], policies[place + HIGH]
    return bust * (1 + SLACK) >= low and bust * (1 - SLACK) <= high


@step
def _start_cycle(goal: int, scores: Ints, columns: Ints, players: int) -> int:
    """Fills `columns`. Returns the period: the turns until the mover sees the same scores."""
    period, column, top = players, 0, 1
    for seat in range(1, players):
        column, top = column * goal + scores[seat], top * goal
    columns[0] = column
    for seat in range(1, players):
        column = column * goal + scores[seat - 1] - scores[seat] * top
        columns[seat] = column
        if seat < period and column == columns[0] and scores[seat] == scores[0]:
            period = seat
    return period


@step
def _pick(number: int, menus: Ints, sizes: Ints, playing: Ints, players: int, period: int) -> None:
    """Plays the choice from the menus that has this number, like seats alike."""
    for seat in range(players):
        if seat < period:
            playing[seat] = menus[number % sizes[seat] * players + seat]
            number //= sizes[seat]
        else:
            playing[seat] = playing[seat - period]


@step
def _take_turns(table: SolvedSoFar, scores: Ints, work: Work) -> bool:
    """Best responses, one seat at a time. Whether they settled."""
    players = table.players
    seat = content = 0
    for attempt in range(ROUNDS * players):
        seat = (seat if seat else players) - 1
        if attempt < players:
            work.playing[seat] = seat * (work.longest + 1) * work.width
            row, bust = work.columns[seat] * table.goal + scores[seat], 0.5
            if scores[seat] + 2 < table.goal:  # A guess, from the trend of the next two scores.
                near = hold_value(table.win, row + 1, players)
                bust = max(2 * near - hold_value(table.win, row + 2, players), 0.0)
        else:
            bust = work.busts[seat] = _bust_value(work.policies, work.playing, seat, players)
            if _is_best(work.policies, work.playing[seat], bust):
                content += 1
                if content == players:
                    return True
                continue
            content, bust = 0, bust * (1 - TIE)
        policy = tail(work.policies, work.playing[seat])
        call(table.best_policy, (work.columns[seat], scores[seat], bust, policy, work.turn))
    return False


@step
def _wavering(work: Work, players: int, window: float) -> int:
    """How many seats have another policy nearby. One alone cannot make a second equilibrium."""
    count = 0
    for seat in range(players):
        bust, policy = work.busts[seat], tail(work.policies, work.playing[seat])
        margin = window * bust * (1 - bust)
        count += bust - margin < policy[LOW] or bust + margin > policy[HIGH]
    return count


@step
def _fill_menu(table: SolvedSoFar, scores: Ints, work: Work, seat: int, window: float) -> int:
    """Lists every policy that is best somewhere in the window. Returns how many."""
    policies, known, size, last = work.policies, work.playing[seat], 0, 0
    bust = work.busts[seat] * (1 - TIE)
    margin = window * bust * (1 - bust)
    low, bust = max(bust - margin, 0.0), bust + margin
    while size < work.longest:
        place = known
        if not policies[known + LOW] <= bust < policies[known + HIGH]:
            place += (size + 1) * work.width
            policy = tail(policies, place)
            call(table.best_policy, (work.columns[seat], scores[seat], bust, policy, work.turn))
        edge = policies[place + LOW]
        if size and policies[place + SCORES] == policies[last + SCORES]:
            policies[last + LOW] = edge  # They differ only at totals that are never reached.
        else:
            last = work.menus[size * table.players + seat] = place
            size += 1
        if not edge > low:
            break
        bust = edge * (1 - TIE)  # Past all the moves that tie there.
    return size


@step
def _risk(scores: Ints, work: Work, players: int) -> float:
    """The sum of the chances of a bust. Where two seats could swap, the leader plays safe."""
    risk = 0.0
    for seat in range(players):
        led = 0.0
        for other in range(players):
            lead = scores[seat] - scores[other]
            if (lead if lead else work.columns[seat] - work.columns[other]) > 0:
                led += LEADER_FIRST
        risk += (1 - work.policies[work.playing[seat] + SCORES]) * (1 + led)
    return risk


@step
def _search(scores: Ints, work: Work, players: int, period: int, rank: int) -> int:
    """Tries every choice from the menus, and plays one equilibrium. Returns how many there are."""
    choices, count = 1, 0
    for seat in range(period):
        choices *= work.sizes[seat]
    for number in range(choices):
        _pick(number, work.menus, work.sizes, work.playing, players, period)
        busts, new = tail(work.found, count * players), count < MOST_EQUILIBRIA
        seat = 0
        while new and seat < players:
            busts[seat] = _bust_value(work.policies, work.playing, seat, players)
            new = _is_best(work.policies, work.playing[seat], busts[seat])
            seat += 1
        known = 0
        while new and known < count:
            seat = 0
            while (
                seat < players and abs(work.found[known * players + seat] - busts[seat]) <= DISTINCT
            ):
                seat += 1
            new, known = seat < players, known + 1
        if new:
            risk, place = _risk(scores, work, players), count
            while place and work.risks[place - 1] > risk:
                work.risks[place], work.numbers[place] = (
                    work.risks[place - 1],
                    work.numbers[place - 1],
                )
                place -= 1
            work.risks[place], work.numbers[place] = risk, number
            count += 1
    if count:
        number = work.numbers[rank if rank < count else count - 1]
        _pick(number, work.menus, work.sizes, work.playing, players, period)
        for seat in range(players):
            work.busts[seat] = _bust_value(work.policies, work.playing, seat, players)
    return count


@step
def _write_values(table: SolvedSoFar, scores: Ints, work: Work) -> None:
    players = table.players
    for seat in range(players):
        value, mover = work.busts[seat], seat
        for place in range(players):
            policy = tail(work.policies, work.playing[mover])
            value = policy[WINS + place] + (1 - policy[SCORES]) * value
            mover = (mover if mover else players) - 1
            table.win[(work.columns[mover] * table.goal + scores[mover]) * players + place] = value


@kernel
def settle(table_: SolvedSoFar, work_: Work, first: int, end: int, window: float, rank: int) -> int:
    """Solves the cycles from `first` to `end` in order, and notes how many equilibria each has.

    Stops at one with no pure equilibrium, leaving its menus in `work`. Returns where it stopped.
    """
    table, work = unpack(table_, SolvedSoFar), unpack(work_, Work)
    players = table.players
    for index in range(first, end):
        scores, count = tail(work.cycles, index * players), 1
        period = _start_cycle(table.goal, scores, work.columns, players)
        settled = _take_turns(table, scores, work)
        if not settled or period < players or _wavering(work, players, window) > 1:
            for seat in range(players):
                size = _fill_menu(table, scores, work, seat, window) if seat < period else 0
                work.sizes[seat] = size
            count = _search(scores, work, players, period, rank)
            if count == 0:
                return index
        work.counts[index] = count
        _write_values(table, scores, work)
    return end
