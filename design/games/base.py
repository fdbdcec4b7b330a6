"""What a design needs from the settings of any game."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

from design.fields import Settings
from solver.rules import Player, Rules


class GameSettings(Settings):
    name: ClassVar[str]
    """The value of the setting `game`."""
    apps: ClassVar[tuple[str, ...]]
    """The oTree apps that play this game."""
    default_computer: ClassVar[str]

    @property
    @abstractmethod
    def rules(self) -> Rules[Any]: ...

    @property
    @abstractmethod
    def label(self) -> str:
        """The treatment's label, unless the design gives one."""

    @property
    def app(self) -> str:
        """The app for these settings."""
        return self.apps[0]

    @abstractmethod
    def score_line(self, state: Any) -> str:
        """How a game stands, in a few characters, for the experimenter."""

    @abstractmethod
    def check_computer(self, strategy: str) -> None:
        """Raises InputError unless `strategy` names a computer player. Solves nothing."""

    @abstractmethod
    def computer(self, strategy: str) -> Player[Any]:
        """The named computer player, with whatever it needs solved. Every game has "random"."""

    def thinks(self, strategy: str) -> bool:
        """Whether this computer can need over a millisecond a move, and so a process of its own."""
        return False

    def prepare(self) -> None:
        """Solves whatever the board's view needs, before any subject waits for it."""

    def facts(self) -> dict[str, Any]:
        """What the instructions and the quiz may quote: the settings, and figures from them."""
        return self.model_dump(mode="json")

    def for_practice(self) -> Self:
        """The game that practice uses, which may be a shorter one."""
        return self

    def points_paid(self, state: Any, seat: int) -> int | None:
        """The points that a finished game pays for, or None where it pays for winning."""
        return None
