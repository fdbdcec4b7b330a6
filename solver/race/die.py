"""The die of a race: what each of its equally likely faces scores, 0 being a bust."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Final

from solver.errors import InputError, TooLargeError

Die = tuple[int, ...]

USUAL_DIE: Final[Die] = (0, 2, 3, 4, 5, 6)
MOST_FACES: Final = 20
MOST_POINTS: Final = 1000
"""The most that one face may score."""


def as_die(scores: Iterable[int] | str) -> Die:
    """Checks a die, given as numbers or as text.

    Parameters
    ----------
    scores
        What each face scores, 0 being a bust. In text, commas or spaces separate them.

    Returns
    -------
    tuple of int
        The scores, in the order given.

    Examples
    --------
    >>> as_die("0, 2, 3, 4")
    (0, 2, 3, 4)
    """
    die = _whole_numbers(scores)
    if not 2 <= len(die) <= MOST_FACES:
        raise InputError(f"A die needs 2 to {MOST_FACES} faces, not {len(die)}.")
    if max(die) > MOST_POINTS:
        raise TooLargeError(f"A face of a die scores at most {MOST_POINTS}, not {max(die)}.")
    if all(die):
        raise InputError(
            f"The die {die_text(die)} can never bust. Give each bust as a 0: "
            f"the usual die is {die_text(USUAL_DIE)}."
        )
    if not any(die):
        raise InputError(f"The die {die_text(die)} can never score. Give it a face above 0.")
    return die


def die_text(die: Die, separator: str = ",") -> str:
    """The die as `as_die` reads it, such as "0,2,3,4"."""
    return separator.join(map(str, die))


def _whole_numbers(scores: object) -> Die:
    faces: list[object] = [scores]
    if isinstance(scores, str):
        words = re.findall(r"[^\s,;]+", scores.strip().strip("[]()"))
        faces = [int(word) if re.fullmatch("[0-9]{1,9}", word) else word for word in words]
    elif isinstance(scores, Iterable):
        faces = list(scores)
    die = []
    for face in faces:
        if isinstance(face, bool) or not isinstance(face, Integral) or int(face) < 0:
            raise InputError(
                f"A die lists what each face scores, in whole numbers from 0, such as "
                f"{die_text(USUAL_DIE)}. It cannot have {face!r}."
            )
        die.append(int(face))
    return tuple(die)
