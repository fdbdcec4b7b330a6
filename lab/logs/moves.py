"""A game's log: the columns that all games share, and the game's own."""

from collections.abc import Sequence
from typing import Any

from design.codebook import Codebook
from design.games import Step, games, log_of, type_of
from design.games.missing import MissingGame
from lab.logs.tables import ExportTable, cluster_of, iso_time
from lab.record.game import Game
from lab.record.session import Session
from solver.errors import JrgError
from solver.rules import CHANCE


def decisions(sessions: Sequence[Session], name: str, app: str | None = None) -> ExportTable:
    """The moves of one game, or of one of its apps, a game at a time in the order of play."""
    played = [
        (session, game)
        for session in sessions
        for game in session.games.values()
        if game.settings.name == name and app in (None, game.settings.app)
    ]
    rivals = max((len(game.seats) - 1 for _, game in played), default=1)
    rows = (_row(session, game, step) for session, game in played for step in _players_steps(game))
    codebook = _codebook(sessions, name)
    return ExportTable.of(codebook, codebook.header(rivals), filter(None, rows))


def _codebook(sessions: Sequence[Session], name: str) -> Codebook:
    """Without the game's code, its log still has the moves and the dice."""
    for settings in (arm.game for session in sessions for arm in session.design.treatments):
        if settings.name == name and not isinstance(settings, MissingGame):
            return type_of(settings).codebook
    return games()[name].codebook if name in games() else log_of(name)


def _players_steps(game: Game) -> list[Step]:
    """Each takes in the moves of chance that follow it, such as the dice that a plan throws."""
    steps: list[Step] = []
    for step in game.steps:
        if step.seat != CHANCE:
            steps.append(step)
        elif steps:
            steps[-1] = steps[-1]._replace(faces=steps[-1].faces + step.faces, after=step.after)
    return steps


def drop_unsolvable_advice(session: Session) -> str:
    """Formats 1 and 2 did not store advice. Returns why it cannot be worked out again, if so."""
    try:
        for game in session.games.values():
            for step in game.steps:
                if step.advice is None and step.after is not None and step.seat != CHANCE:
                    game.settings.advice_given(step.before, step.move)
    except (JrgError, MemoryError) as error:
        for game in session.games.values():
            game.steps[:] = [step._replace(advice=step.advice or "") for step in game.steps]
        return str(error) or "There is too little memory to solve its game."
    return ""


def _row(session: Session, game: Game, step: Step) -> dict[str, Any] | None:
    member = session.subjects[next(filter(None, game.seats))]
    person = game.seats[step.seat]
    own = {} if step.after is None else type_of(game.settings).row(game.settings, step)
    if own is None:
        return None
    chosen = member.price_list is not None and member.price_list.part == game.part
    return {
        "session": session.code,
        "treatment": game.treatment.label + (" (chosen)" if chosen else ""),
        "self_chosen": int(chosen),
        "cluster": cluster_of(session, member) or f"{session.code}-{member.code}",
        "participant": person or f"computer-{session.code}-{game.id}-{step.seat + 1}",
        "game": game.id,
        "game_number": game.number,
        "part": game.part,
        "seat": step.seat + 1,
        "move": step.move,
        "faces": " ".join(map(str, step.faces)),
        "actor": step.actor,
        "stand_in": int(step.actor == "computer" and person is not None),
        "practice": int(game.practice),
        "time": iso_time(step.time),
        "seconds": step.seconds,
        **own,
    }
