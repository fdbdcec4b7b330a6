"""What one subject's page is told. It holds nothing of other games, the seed or a sealed move."""

from typing import Any

from design.games import type_of
from lab.live import lobby, match
from lab.live.session import LiveSession
from lab.record.game import Game
from lab.record.subject import Stage, Subject


def subject_view(live: LiveSession, subject: Subject, steps_known: int = 0) -> dict[str, Any]:
    """Everything the page shows. Of the game's steps, it leaves out those already sent."""
    view: dict[str, Any] = {
        "type": "view",
        "stage": subject.stage,
        "part": subject.part,
        "paused": live.standing_still,
    }
    if subject.stage == Stage.LOBBY:
        view["lobby"] = _lobby_view(live, subject)
    elif subject.stage in (Stage.PRACTICE, Stage.GAMES):
        treatment, game = subject.treatment, subject.game
        practice = subject.stage == Stage.PRACTICE
        view |= {
            "games": treatment.practice_games if practice else treatment.games,
            "games_begun": subject.games_begun,
            "ready": subject.ready,
            "timeouts": subject.timeouts,
            "seconds_left": _seconds_left(live, subject),
            "game": _game_view(live, subject, game, steps_known)
            if game and not game.problem
            else None,
        }
    return view


def _lobby_view(live: LiveSession, subject: Subject) -> dict[str, Any]:
    waited = int(lobby.waited_here(live, subject))
    return {"waited": waited, "cap": live.design.lobby_seconds, "in_group": bool(subject.group)}


def _seconds_left(live: LiveSession, subject: Subject) -> float | None:
    game = subject.game
    if game and game.over and game.settings.finisher:
        return None
    if game is None or game.over:
        left = match.seconds_left(live, subject, subject)
    elif game.seats.index(subject.code) in game.awaited:
        left = match.seconds_left(live, subject, game)
    else:
        return None
    return None if left is None else round(max(left, 0), 1)


def _game_view(live: LiveSession, subject: Subject, game: Game, known: int) -> dict[str, Any]:
    seat = game.seats.index(subject.code)
    seen, steps = game.rules.seen_by(game.state, seat), game.steps_seen_by(seat)
    return {
        "id": game.id,
        "seat": seat,
        "seats": [_who(game, other, seat) for other in range(len(game.seats))],
        "someone_left": any(live.state.subjects[code].replaced for code in game.seats if code),
        "awaited": game.awaited,
        "count": game.moves_by_seat[seat],
        "legal": game.legal_moves(seat),
        "over": game.over,
        "winners": () if _winner_is_secret(game) else game.winners,
        "steps_from": known,
        "steps": [{"seat": s.seat, "move": s.move, "faces": s.faces} for s in steps[known:]],
        "board": type_of(game.settings).board(game.settings, seen, seat, steps),
    }


def _winner_is_secret(game: Game) -> bool:
    """News of a game that others finished would be noise, and might sway the next choice."""
    return bool(game.played_out) and game.treatment.show_winner == "at the end"


def _who(game: Game, seat: int, own_seat: int) -> str:
    if game.seats[seat] is None:
        return "computer"
    if seat == own_seat:
        return "you"
    return "stand_in" if seat in game.stand_ins else "person"
