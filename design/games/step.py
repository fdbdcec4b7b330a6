"""One move of a game, as boards and logs get it."""

from typing import Any, NamedTuple


class Step(NamedTuple):
    """One move of a game.

    Parameters
    ----------
    seat
        Who moved, from 0, or `CHANCE`.
    move, faces
        The move's text, and the dice that it threw.
    actor
        human, simulated, computer, timeout or chance.
    time
        When it was made, in seconds since 1970.
    seconds
        How long a person took, where that is known.
    before, after
        The game's states.
    forgone
        The dice that another move would have thrown, where the design shows them.
    advice
        What the mover was told of this choice. None where an earlier release did not store it.
    """

    seat: int
    move: str
    faces: tuple[int, ...]
    actor: str
    time: float
    seconds: float | None
    before: Any
    after: Any
    forgone: tuple[int, ...] = ()
    advice: str | None = ""
