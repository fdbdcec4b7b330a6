"""What a log remembers of the files that came with it, so that `read_log` can return one table.

It is kept as text in the DataFrame's `attrs`, which pandas carries along when rows are picked.
"""

import json

import pandas as pd

from analysis.logs.people import PARTICIPANTS, THEN
from analysis.logs.typed import typed

_KEY = "jrg"
_COLUMNS = ["session", "participant", "treatment", "outcome", "order"]


def with_origin(
    log: pd.DataFrame, people: pd.DataFrame | None, primary: tuple[str, str] | None
) -> pd.DataFrame:
    log.attrs[_KEY] = json.dumps(
        {
            "people": None if people is None else people[_COLUMNS].to_dict("list"),
            "primary": primary,
            **{name: list(log[name].unique()) for name in ("session", "treatment")},
        }
    )
    return log


def people_of(log: pd.DataFrame) -> pd.DataFrame | None:
    """The participants that came with the log, less any session or treatment taken out since."""
    origin = json.loads(log.attrs.get(_KEY, "{}"))
    if not origin.get("people"):
        return None
    people = typed(pd.DataFrame(origin["people"]), PARTICIPANTS)
    sessions, treatments = (
        set(origin[name]) - set(log[name].unique()) if name in log else set()
        for name in ("session", "treatment")
    )
    orders = people["order"].where(people["order"] != "", people["treatment"])
    gone = orders.map(lambda order: treatments.issuperset(order.split(THEN))).astype(bool)
    return people[~(gone | people["session"].isin(sessions))]


def primary_of(log: pd.DataFrame) -> tuple[str, str] | None:
    """The primary contrast that the study's design names, if the log came from its export."""
    named = json.loads(log.attrs.get(_KEY, "{}")).get("primary")
    return (named[0], named[1]) if named else None
