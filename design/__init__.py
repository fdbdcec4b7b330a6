"""What a study is: its validated settings, matching schedules and pay rules.

Names load on first use, so that the command line can start without pydantic.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from design.configs import load_design
    from design.design import Design
    from design.treatment import Treatment

__all__ = ["Design", "Treatment", "load_design"]

_HOMES = {"Design": "design", "Treatment": "treatment", "load_design": "configs"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'design' has no attribute {name!r}")
    return getattr(import_module(f"design.{_HOMES[name]}"), name)
