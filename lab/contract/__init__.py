"""The contract that every game must keep, as a test that its author can run."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from traceback import extract_tb

from design import Design, Treatment, load_design
from design.configs import session_configs
from design.games import games
from lab.contract import live_match, rules
from solver.errors import JrgError, unknown

__all__ = ["ContractError", "check_game"]


class ContractError(JrgError):
    """A game does not keep the contract. The message names the check and its settings."""


def check_game(name: str, study: str | os.PathLike[str] | None = None) -> int:
    """Plays a game through its rules and through the live match, in every treatment that has it.

    It checks consent to pay, refused and sealed moves, a pause, a restart, the clock, a stand-in,
    and that the analysis reads the export. It needs no server, and runs no JavaScript.

    Parameters
    ----------
    name
        The game's name.
    study
        The study's folder, if the game is in it. Its session configs are checked too.

    Returns
    -------
    int
        The number of checks passed. The first that fails raises `ContractError`.

    Examples
    --------
    >>> check_game("balloon", "examples") > 0
    True
    """
    folder = None if study is None else Path(study).resolve()
    passed = 0
    for treatment in treatments_of(name, folder):
        for title, check in checks(treatment, folder):
            try:
                check()
            except Exception as error:
                place = extract_tb(error.__traceback__)[-1]
                raise ContractError(
                    f"With the settings {treatment.game}, it is not true that {title}. "
                    f"{place.filename}, line {place.lineno}: {place.line} {error}".strip()
                ) from error
            passed += 1
    return passed


def treatments_of(name: str, study: Path | None) -> list[Treatment]:
    """The game's defaults, and each other way in which a session config sets it up."""
    if name not in games(study):
        raise unknown("game", name, games(study))
    designs = [Design.from_config({"game": name}, study)]
    designs += [load_design(config, study) for config in session_configs(study)]
    arms = (arm for design in designs for arm in design.treatments if arm.game.name == name)
    return list({arm.game: arm for arm in arms}.values())


def checks(treatment: Treatment, study: Path | None) -> Iterator[tuple[str, Callable[[], None]]]:
    sample = rules.PlayedGame(treatment)
    for rule in rules.CHECKS:
        yield rule.__name__.replace("_", " "), partial(rule, sample)
    for check in live_match.CHECKS:
        yield check.__name__.replace("_", " "), partial(live_match.run, check, treatment, study)
