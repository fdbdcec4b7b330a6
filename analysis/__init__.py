"""From decision logs to estimates and reports.

Names load on first use, so that the lab's server can import a codebook without pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.logs.read import read_log
    from analysis.race.results import Results, measure_bias

__all__ = ["Results", "measure_bias", "read_log"]

_HOMES = {
    "Results": "analysis.race.results",
    "measure_bias": "analysis.race.results",
    "read_log": "analysis.logs.read",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
