"""What a design needs from the settings of any game."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple, Self

from design.fields import Settings
from design.games.step import Step
from solver.errors import unknown
from solver.rules import Player, Rules

GAMES_APP = "jrg_games"
"""The oTree app that plays any game which has none of its own."""
_USUAL_LAPSES = 0.2


class Traits(NamedTuple):
    """How a pilot's simulated subjects play: the options of `jrg pilot`.

    Parameters
    ----------
    model
        A model of choice or a computer's strategy, or None for the game's own choice.
    shortfall, noise
        For games in which a player has an aim: its mean shortfall, or None for the game's own
        choice, and its standard deviation.
    lapses
        The share of moves made at random, or None for the game's own choice.
    """

    model: str | None = None
    shortfall: float | None = 0.0
    noise: float = 0.0
    lapses: float | None = None


class GameSettings(Settings):
    """A game's settings. Each field of a subclass becomes a setting in `study.toml`.

    A subclass must give `name` and `rules`. The other members have defaults.
    """

    name: ClassVar[str]
    """The value of the setting `game`."""
    apps: ClassVar[tuple[str, ...]] = (GAMES_APP,)
    computers: ClassVar[tuple[str, ...]] = ("random",)
    """The names of its computer players."""
    default_computer: ClassVar[str] = "random"

    @property
    @abstractmethod
    def rules(self) -> Rules[Any]:
        """The game that these settings describe."""

    @property
    def label(self) -> str:
        """The treatment's label, unless the design gives one."""
        return self.name

    @property
    def app(self) -> str:
        return self.apps[0]

    @property
    def seats(self) -> int:
        return self.rules.players

    @property
    def assigned_starts(self) -> Sequence[Any]:
        """The positions at which games begin, as JSON data, if the design lists any."""
        return ()

    def first_state(self, start: Any = None) -> Any:
        """At one of the `assigned_starts`, or else where the rules begin."""
        return self.rules.start()

    def with_chosen_starts(self, games: int, among: Sequence["GameSettings"]) -> Self:
        """With any starts that are left to the program. `among` are all the design's games."""
        return self

    @property
    def finisher(self) -> str:
        """Where a person plays only the opening, the computer that then plays every seat."""
        return ""

    def opening_is_over(self, state: Any) -> bool:
        return False

    def simulated_loss(self, traits: Traits, chance: Random) -> float:
        """The chance of winning that a pilot's subject believes that they give away in a game."""
        return 0.0

    def planted(self, traits: Traits) -> str:
        """What a pilot's subjects are made to do, for the reader of its report."""
        return ""

    def score_line(self, state: Any) -> str:
        """How a game stands, in a few characters, for the experimenter."""
        return str(state)[:80]

    def check_computer(self, strategy: str) -> None:
        """Raises InputError unless `strategy` names a computer player. Solves nothing."""
        if strategy not in self.computers:
            raise unknown("computer player", strategy, self.computers)

    def computer(self, strategy: str) -> Player[Any]:
        """The named computer player, with whatever it needs solved. Every game has "random"."""
        return lambda state, seat, chance: chance.choice(self.rules.legal_moves(state, seat))

    def simulated_subject(self, traits: Traits, computer: str, chance: Random) -> Player[Any]:
        """One subject of a pilot. By default, the treatment's `computer` with lapses."""
        self.check_computer(strategy := traits.model or computer)
        careful, careless = self.computer(strategy), self.computer("random")
        lapses = _USUAL_LAPSES if traits.lapses is None else traits.lapses

        def move(state: Any, seat: int, chance: Random) -> str:
            return (careless if chance.random() < lapses else careful)(state, seat, chance)

        return move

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

    def idle_settings(self) -> dict[str, str]:
        """The settings that do nothing beside the others, each with the reason."""
        return {}

    @property
    def paces_chance(self) -> bool:
        """Whether moves of chance come at a computer's pace, so that people can follow them."""
        return False

    def forgone(self, state: Any, move: str) -> str | None:
        """Another move, whose dice are shown after this one, in the step's `forgone`."""
        return None

    def advice_given(self, state: Any, move: str) -> str:
        """What a person who makes this move is told of the choice. It is stored with the move."""
        return ""

    def follow(self, state: Any, view: Mapping[str, Any]) -> Any:
        """For simulated subjects: the state after the steps of a page's view of the game."""
        for step in view["steps"]:
            state = self.rules.apply(state, step["seat"], step["move"], step["faces"])
        return state

    def place_of_dice(self, state: Any, steps: Sequence[Step]) -> tuple[str, int]:
        """With common dice: a name for this turn that matched games share, and its dice so far."""
        return str(sum(bool(step.faces) for step in steps)), 0

    def for_config(self) -> dict[str, Any]:
        return {"game": self.name, **self.model_dump(mode="json")}
