"""The errors that jrg raises on purpose. The command line shows them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from traceback import extract_tb


class JrgError(Exception):
    """Something that the user can put right. The message names the cause."""


class InputError(JrgError, ValueError):
    """A bad argument, setting or file."""


class IllegalMoveError(InputError):
    """A move that the rules do not allow in this state."""


class TooLargeError(InputError):
    """Input past a stated limit."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`, with the near match if there is one."""
    names = list(known)
    near = get_close_matches(name, names, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(names)}."
    return InputError(f"Unknown {kind} {name!r}. {hint}")


def faulty_code(what: str, error: Exception, step: str = "loaded") -> InputError:
    """For a researcher's own code that fails: the cause, and where it lies."""
    place = extract_tb(error.__traceback__)[-1]
    where = "" if isinstance(error, SyntaxError) else f" ({place.filename}, line {place.lineno})"
    return InputError(f"{what} cannot be {step}: {error}{where}")
