"""The games whose logs `jrg analyze` and `jrg package` recognise."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

import pandas as pd

from analysis.report import Report
from design.codebook import Codebook
from design.games import registry


@dataclass(frozen=True)
class Options:
    people: pd.DataFrame | None = None
    """The table of participants, for attrition."""
    keep_interrupted: bool = False
    """Whether to count people's moves in games where the clock or a stand-in moved."""
    formulas: tuple[str, ...] = ()
    """The researcher's own regressions."""
    primary: tuple[str, str] | None = None
    """The labels of the two treatments in the study's primary contrast."""
    rules: tuple[Any, ...] = ()
    """The researcher's own rules of behaviour, to fit beside ours."""


class Findings(Protocol):
    def to_dict(self) -> Mapping[str, Any]:
        """What `--json` prints. It may hold NaN, numpy's numbers and DataFrames."""

    def report(self) -> Report: ...


@dataclass(frozen=True)
class Game:
    name: str
    codebook: Codebook
    scored: Codebook
    """The columns that a formula can use, besides the researcher's own."""
    prepare: Callable[[pd.DataFrame], pd.DataFrame]
    """From typed rows in any order to an audited log in order of play."""
    analyze: Callable[[pd.DataFrame, Options], Findings]


def games() -> list[Game]:
    return [import_module(g.analysis).GAME for g in registry.games().values() if g.analysis]
