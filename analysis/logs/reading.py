"""What a researcher can say about how their files are to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Reading:
    """How to read logs. The defaults suit a folder from `jrg export`.

    Parameters
    ----------
    columns : mapping
        For each of our columns that the files name otherwise, its heading there.
    values : mapping
        For each column that the logs lack, the value that it has in every row.
    encoding : str, optional
        Of text that is not Unicode, such as "shift_jis".
    skip_faulty_games : bool
        Whether to leave out the games that break the rules, with a list of them.
    study : Path, optional
        The study's folder, in which its own games are found.
    labels : frozenset of str
        Columns of closed answers, which stay exactly as written. An export names its own.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, object] = field(default_factory=dict)
    encoding: str | None = None
    skip_faulty_games: bool = False
    study: Path | None = None
    labels: frozenset[str] = frozenset()
