"""What a design needs from the settings of any game."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

from design.fields import Settings
from solver.rules import Player, Rules


class GameSettings(Settings):
    name: ClassVar[str]
    """The value of the setting `game`."""
    default_computer: ClassVar[str]

    @property
    @abstractmethod
    def rules(self) -> Rules[Any]: ...

    @property
    @abstractmethod
    def label(self) -> str:
        """The treatment's label, unless the design gives one."""

    @property
    @abstractmethod
    def app(self) -> str:
        """The oTree app that plays this game."""

    @abstractmethod
    def check_computer(self, strategy: str) -> None:
        """Raises InputError unless `strategy` names a computer player. Solves nothing."""

    @abstractmethod
    def computer(self, strategy: str) -> Player[Any]:
        """The named computer player, with whatever it needs solved. Every game has "random"."""

    def for_practice(self) -> Self:
        """The game that practice uses, which may be a shorter one."""
        return self

    def points_paid(self, state: Any, seat: int) -> int | None:
        """The points that a finished game pays for, or None where it pays for winning."""
        return None
