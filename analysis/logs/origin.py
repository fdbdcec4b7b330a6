"""What a log remembers of the files that came with it, so that `read_log` can return one table.

It is kept as text in the DataFrame's `attrs`, which pandas carries along when rows are picked.
"""

import json
from collections.abc import Sequence

import pandas as pd

from analysis.games import Options
from analysis.logs.people import PARTICIPANTS, PRICE_LISTS, THEN
from analysis.logs.typed import typed

_KEY = "jrg"
_COLUMNS = ["session", "participant", "treatment", "outcome", "order"]


def with_origin(
    log: pd.DataFrame,
    people: pd.DataFrame | None = None,
    primary: tuple[str, str] | None = None,
    exclude_flags: Sequence[str] = (),
    price_lists: pd.DataFrame | None = None,
) -> pd.DataFrame:
    lists = None if price_lists is None else price_lists.filter(PRICE_LISTS.names).to_dict("list")
    log.attrs[_KEY] = json.dumps(
        {
            "people": None if people is None else people[_COLUMNS].to_dict("list"),
            "primary": primary,
            "exclude_flags": exclude_flags,
            "price_lists": lists,
            **{name: list(log[name].unique()) for name in ("session", "treatment") if name in log},
        }
    )
    return log


def options_of(log: pd.DataFrame) -> Options:
    """What came with the log. Its participants lack any session or treatment taken out since."""
    origin = json.loads(log.attrs.get(_KEY, "{}"))
    people, named, lists = (origin.get(key) for key in ("people", "primary", "price_lists"))
    if people:
        people = typed(pd.DataFrame(people), PARTICIPANTS)
        sessions, treatments = (
            set(origin[name]) - set(log[name].unique()) if name in log else set()
            for name in ("session", "treatment")
        )
        orders = people["order"].where(people["order"] != "", people["treatment"])
        gone = orders.map(lambda order: treatments.issuperset(order.split(THEN))).astype(bool)
        people = people[~(gone | people["session"].isin(sessions))]
    return Options(
        people,
        primary=(named[0], named[1]) if named else None,
        in_advance=bool(named),
        exclude_flags=tuple(origin.get("exclude_flags", ())),
        price_lists=typed(pd.DataFrame(lists), PRICE_LISTS) if lists else None,
    )
