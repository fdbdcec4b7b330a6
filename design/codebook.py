"""What each column of a table holds. Reading, codebooks and Stata labels follow from it."""

import re
from dataclasses import dataclass
from typing import Final, Literal

Kind = Literal["label", "whole", "number", "flag", "choice", "text"]
OWN: Final = "own_"


@dataclass(frozen=True)
class Column:
    name: str
    """A name that ends in # stands for numbered columns, and one that ends in * for any ending."""
    kind: Kind
    meaning: str
    required: bool = False
    """The column must be there, with no empty cell. Of numbered columns, only the first."""
    default: str | int | None = None
    choices: tuple[str, ...] = ()
    least: int = 0
    most: int | None = None
    public: bool = True
    """Whether a replication package may hold it."""
    recomputed: bool = False
    """The analysis works it out anew, so a cell that cannot be read is as good as empty."""
    pattern: str = ""
    """A regular expression that each label must match."""
    added: bool = False
    """An older table may use this name for something else. If none of its cells can be read as
    this column, it is kept as the researcher's own, with OWN before its name."""

    def matches(self, name: str) -> bool:
        pattern = re.escape(self.name).replace(r"\#", "[1-9][0-9]{0,3}").replace(r"\*", ".+")
        return re.fullmatch(pattern, name) is not None

    def spelled_out(self, count: int) -> list[str]:
        """Its names in a header with `count` numbered columns."""
        if self.name.endswith("#"):
            return [self.name.replace("#", str(number)) for number in range(1, count + 1)]
        return [] if self.name.endswith("*") else [self.name]


@dataclass(frozen=True)
class Codebook:
    file: str
    title: str
    columns: tuple[Column, ...]

    def header(self, numbered: int = 1) -> list[str]:
        return [name for column in self.columns for name in column.spelled_out(numbered)]

    @property
    def names(self) -> list[str]:
        return self.header()

    @property
    def required(self) -> list[str]:
        return [column.spelled_out(1)[0] for column in self.columns if column.required]

    def find(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.matches(name)), None)

    def markdown(self) -> str:
        lines = ["| Column | Kind | Meaning |", "|---|---|---|"]
        return "\n".join([*lines, *map(_markdown_row, self.columns)]) + "\n"


def _markdown_row(column: Column) -> str:
    name = column.name.replace("#", "1") + ("`, `…" if column.name.endswith("#") else "")
    kind = ", ".join(f"`{choice}`" for choice in column.choices) or column.kind
    kind += "; required" if column.required else ""
    default = "" if column.default is None else f" Default: `{column.default}`."
    return f"| `{name}` | {kind} | {column.meaning}{default} |"


PEOPLE: Final = ("human", "simulated")
"""The actors whose choices are counted."""

SESSION: Final = Column("session", "label", "The session. Other labels are unique within it.")
TREATMENT: Final = Column(
    "treatment", "label", "The treatment. If empty, it is named after the game's settings."
)
CLUSTER: Final = Column(
    "cluster", "label", "The independent unit. If empty, the people linked by playing each other."
)
PARTICIPANT: Final = Column("participant", "label", "The person or computer.", required=True)
GAME: Final = Column("game", "label", "The game.", required=True)
GAME_NUMBER: Final = Column("game_number", "whole", "The person's nth game in a part, from 1.")
LEADING: Final = (SESSION, TREATMENT, CLUSTER, PARTICIPANT, GAME, GAME_NUMBER)
"""The first columns of every game's log."""
SEAT: Final = Column("seat", "whole", "The mover's place in the order of play, from 1.")
ACTOR: Final = Column(
    "actor",
    "choice",
    "Who moved. Only human and simulated subjects are counted.",
    default="human",
    choices=(*PEOPLE, "computer", "timeout"),
)
STAND_IN: Final = Column(
    "stand_in", "flag", "1 where a computer moved in a replaced person's seat.", default=0
)
PRACTICE: Final = Column("practice", "flag", "1 for a practice move, never counted.", default=0)
TIME: Final = Column("time", "text", "When the move was made, as ISO 8601 in UTC.", public=False)
SECONDS: Final = Column("seconds", "number", "How long the mover took to decide.")
PART: Final = Column(
    "part", "whole", "The part's place in the person's session, from 1.", default=1, added=True
)
SELF_CHOSEN: Final = Column(
    "self_chosen",
    "flag",
    "1 where the person chose this treatment. It is then compared with no other.",
    default=0,
    added=True,
)
TRAILING: Final = (ACTOR, STAND_IN, PRACTICE, TIME, SECONDS, PART, SELF_CHOSEN)
"""The columns of every game's log that follow the game's own."""
