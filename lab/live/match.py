"""The live match, which runs every game: moves, computer seats, the clock and dropouts."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from design.outcome import Outcome
from lab.live import dice, screening, stages
from lab.live.session import LiveSession
from lab.record.game import Game, roll_dice
from lab.record.subject import Stage, Subject
from solver.rules import CHANCE, FORFEIT, faces_of

T = TypeVar("T")
logger = logging.getLogger("jrg")

RETURN_GRACE = 30.0
"""Extra seconds, after a restart, for a page that has not reconnected yet."""
LINE_GRACE = (1.5, 6.0)
"""The least and the most seconds for which a move made in time may still be on its way."""
_READY_TURNS = 2
"""Between games, a subject has the time of this many of the design's longest turns to go on."""
_BACK_FROM_LOBBY = 30
_RETRY_SECONDS = 10.0
_MOVES_AT_ONCE = 200
"""The rest wait for the next tick, so that one table cannot hold up the server."""


def move(
    live: LiveSession,
    subject: Subject,
    game_id: object,
    count: object,
    move: object,
    report: object = None,
) -> None:
    """Plays a subject's move, unless it is out of turn, stale, repeated or illegal.

    `count` is how many moves the page has seen this subject make in the game, and `report` the
    signs that it has counted.
    """
    game = subject.game
    if game is None or game.id != game_id or live.standing_still:
        return
    seat = game.seats.index(subject.code)
    if count != game.moves_by_seat[seat] or move not in game.legal_moves(seat):
        return
    seconds = round(live.awaited_for(game), 3) if game in live.since else None
    actor = "simulated" if subject.simulated else "human"
    signs = screening.signs_in(live, subject, report, of_move=True)
    _play(live, game, seat, str(move), actor, seconds, signs)
    _attend(live, game)


def ready(live: LiveSession, subject: Subject, games_seen: object) -> None:
    """The subject has seen the result of `games_seen` games, and goes on."""
    if not subject.between_games or subject.ready or games_seen != subject.games_begun:
        return
    practising = subject.stage == Stage.PRACTICE
    games = subject.treatment.practice_games if practising else subject.treatment.games
    if subject.games_begun == games:
        stages.go_on(live, subject)
    elif practising:
        _start_practice(live, subject)
    else:
        live.record("ready", subject=subject.code)
        _start_next_game(live, subject)


def resign(live: LiveSession, subject: Subject, game_id: object) -> None:
    """Ends the subject's game as a loss. It pays nobody, so only games for fun offer it."""
    game = subject.game
    if game is None or game.id != game_id or game.over:
        return
    live.record("resigned", game=game.id, seat=game.seats.index(subject.code))
    live.since.pop(game, None)
    live.computers.forget(game)


def replace(live: LiveSession, subject: Subject, cause: str) -> None:
    """A computer takes over the subject's seat, in this game and the ones to come."""
    assert subject.group is not None
    live.record("left", subject=subject.code, outcome=Outcome.REPLACED, cause=cause)
    live.changed.update(subject.group.members)
    for code in subject.group.members:
        _start_next_game(live, live.state.subjects[code])


def tick(live: LiveSession) -> None:
    for game in list(live.state.running.values()):
        _attend(live, game)
    if any(arm.turn_seconds or arm.game.finisher for arm in live.design.treatments):
        for subject in live.state.subjects.values():
            if subject.between_games and (
                _flows(live, subject) or _overdue(live, subject, subject)
            ):
                ready(live, subject, subject.games_begun)


def seconds_left(live: LiveSession, subject: Subject, awaited: Game | Subject) -> float | None:
    """What the clock still allows a subject for a move, or for going on. None without a clock."""
    allowed = subject.treatment.turn_seconds if subject.stage == Stage.GAMES else 0
    if awaited is subject and subject.stage == Stage.GAMES:
        # The same in every treatment, or more people would drop out of some.
        allowed = _READY_TURNS * max(arm.turn_seconds for arm in live.design.treatments)
        if allowed and not subject.games_begun:
            allowed = max(allowed, _BACK_FROM_LOBBY)
    if not allowed or (
        awaited is subject and (subject.ready or subject.outcome == Outcome.COMPLETED)
    ):
        return None
    left = allowed - live.awaited_for(awaited)
    return left if subject.code in live.seen else max(left, RETURN_GRACE - live.clock.now)


def _flows(live: LiveSession, subject: Subject) -> bool:
    """A single turn follows the last by itself, once its dice have been seen."""
    single = subject.game is not None and bool(subject.game.settings.finisher)
    seen = live.awaited_for(subject) >= live.design.computer_seconds
    return single and seen and live.present(subject)


def _overdue(live: LiveSession, subject: Subject, awaited: Game | Subject) -> bool:
    """A page's countdown starts late, and its click arrives late, by a round trip in all."""
    least, most = LINE_GRACE
    left, round_trip = seconds_left(live, subject, awaited), live.round_trips.get(subject.code, 0)
    return left is not None and left + min(max(least, 1.5 * round_trip), most) <= 0


def _attend(live: LiveSession, game: Game) -> None:
    """Makes every move that is due and that no person is going to make."""
    for _ in range(_MOVES_AT_ONCE):
        if not (game.over or live.state.people_in(game)):
            # Nobody's pay depends on it, and two computers might never finish.
            live.since.pop(game, None)
            live.record("abandoned", game=game.id)
            return
        if not game.over and game.settings.opening_is_over(game.state):
            _play_out(live, game)
            return
        if not any(_move_for(live, game, seat) for seat in game.awaited):
            return


def _move_for(live: LiveSession, game: Game, seat: int) -> bool:
    if seat == CHANCE:
        if game.settings.paces_chance and _too_soon(live, game):
            return False
        _play(live, game, seat, game.rules.legal_moves(game.state, seat)[0], "chance")
        return True
    subject = live.state.subjects.get(game.seats[seat] or "")
    if subject is None or subject.replaced:
        return _computer_move(live, game, seat)
    if not _overdue(live, subject, game):
        return False
    _play(live, game, seat, FORFEIT, "timeout")
    if subject.timeouts >= live.design.max_timeouts and subject.outcome != Outcome.COMPLETED:
        replace(live, subject, "timeouts")
    return True


def _too_soon(live: LiveSession, game: Game) -> bool:
    """A pause lets people follow the dice that nobody at the table throws."""
    return live.awaited_for(game) < live.design.computer_seconds


def _computer_move(live: LiveSession, game: Game, seat: int) -> bool:
    if _too_soon(live, game):
        return False
    strategy = "random" if game.practice else game.treatment.computer
    chance = live.chance(f"computer/{game.id}/{seat}/{game.moves_by_seat[seat]}")
    chosen = _think(live, game, lambda: live.computers.move(game, seat, strategy, chance))
    if chosen is not None:
        _play(live, game, seat, chosen, "computer")
    return chosen is not None


def _think(live: LiveSession, game: Game, thought: Callable[[], T | None]) -> T | None:
    if game in live.faults and live.clock.now < live.faults[game][0] + _RETRY_SECONDS:
        return None
    try:
        result = thought()
    except Exception as error:
        # Only this table waits. The monitor shows why, and the computer tries again.
        if game not in live.faults:
            logger.exception("The computer in %s cannot move.", game.id)
        live.faults[game] = (live.clock.now, repr(error))
        return None
    if result is not None:
        live.faults.pop(game, None)
    return result


def _play_out(live: LiveSession, game: Game) -> None:
    """The finisher plays every seat to the end, with dice like any others."""
    player = _think(
        live, game, lambda: live.computers.player(game.settings, game.settings.finisher)
    )
    if player is None:
        return
    rules, state, moves = game.rules, game.state, list[tuple[int, str, tuple[int, ...]]]()
    chance = live.chance(f"finisher/{game.id}")
    while movers := rules.movers(state):
        seat = movers[0]
        move = rules.legal_moves(state, seat)[0] if seat == CHANCE else player(state, seat, chance)
        die, number = faces_of(rules, state, move), len(game.steps) + len(moves)
        faces = roll_dice(live.state.seed, game.id, number, rules.dice_needed(state, move), die)
        moves.append((seat, move, faces))
        state = rules.apply(state, seat, move, faces)
    live.record("played_out", game=game.id, moves=moves)
    _end(live, game)


def _end(live: LiveSession, game: Game) -> None:
    if not game.practice:
        live.record("earned", game=game.id, lines=live.state.worth_of(game))
    live.since.pop(game, None)
    live.since.update(dict.fromkeys(live.state.people_in(game), live.clock.now))


def _play(
    live: LiveSession,
    game: Game,
    seat: int,
    move: str,
    actor: str,
    seconds: float | None = None,
    signs: dict[str, int] | None = None,
) -> None:
    last_awaited = len(game.awaited) == 1
    made = {"seat": seat, "move": move, "faces": dice.throw(live, game, move), "actor": actor}
    if other := game.settings.forgone(game.state, move):
        made["forgone"] = dice.throw(live, game, other)
    if actor not in ("computer", "chance") and (
        told := game.settings.advice_given(game.state, move)
    ):
        made["advice"] = told
    if signs:
        made["signs"] = signs
    live.record("moved", game=game.id, **made, seconds=seconds)
    if game.over:
        _end(live, game)
    elif last_awaited:
        live.since[game] = live.clock.now


def _start_practice(live: LiveSession, subject: Subject) -> None:
    number = subject.games_begun + 1
    seats: list[str | None] = [None] * subject.treatment.game.seats
    settings = subject.treatment.game.for_practice()
    seats[0 if settings.finisher else (number - 1) % len(seats)] = subject.code
    part = f"-part{subject.part}" if subject.part > 1 else ""
    name = f"practice-{subject.number}-{number}{part}"
    _start(live, subject, name, seats, live.chance(name).choice(settings.assigned_starts or [None]))


def _start_next_game(live: LiveSession, subject: Subject) -> None:
    """Starts the subject's next game once everyone at its table is ready for it."""
    if not subject.ready or subject.replaced:
        return
    assert subject.group is not None
    played = subject.games_begun
    overall = subject.games_before(subject.part) + played
    tables = subject.group.rounds[overall]
    index = next(index for index, table in enumerate(tables) if subject.code in table)
    people = [live.state.subjects[code] for code in tables[index] if code]
    if all(p.replaced or (p.ready and p.games_begun == played) for p in people):
        name = f"group{subject.group.number}-game{overall + 1}-table{index + 1}"
        _start(live, subject, name, tables[index], subject.group.start_of(overall))


def _start(
    live: LiveSession, subject: Subject, name: str, seats: list[str | None], start: Any
) -> None:
    """Starts the subject's next game, with these others."""
    number, practice = subject.games_begun + 1, subject.stage == Stage.PRACTICE
    facts = {"number": number, "practice": practice, "seats": seats, "part": subject.part}
    live.record("started", game=name, **facts, start=start)
    game = live.state.games[name]
    live.since[game] = live.clock.now
    _attend(live, game)
