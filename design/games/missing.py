"""Stands in for a stored game whose code has gone, so that its study still opens and pays."""

from collections.abc import Mapping
from typing import Any, NoReturn

from design.games.base import GameSettings
from solver.errors import InputError


class MissingGame(GameSettings):
    stored: Mapping[str, Any]
    """The treatment's settings, as the record holds them."""
    problem: str

    @property
    def name(self) -> str:  # type: ignore[override]
        return str(self.stored["game"])

    @property
    def label(self) -> str:
        return self.name

    @property
    def rules(self) -> NoReturn:
        raise InputError(self.problem)

    @property
    def seats(self) -> int:
        return 1

    def for_config(self) -> dict[str, Any]:
        return dict(self.stored)
