"""What people did in a study's own oTree apps: a table for each, and values for each person."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from design.codebook import PARTICIPANT, SESSION, Codebook, Column
from lab.logs.tables import ExportTable
from lab.record.session import Session
from lab.record.subject import Subject

_KEYS = (SESSION, PARTICIPANT, Column("round", "whole", "The app's round, from 1.", required=True))
_TIMED_OUT = Column(
    "timed_out_on", "label", "The pages whose time ran out, so that their fields may be defaults."
)
_NOT_COVARIATES = ("payoff", "group", "id_in_group")


def app_table(sessions: Sequence[Session], app: str) -> ExportTable:
    """A row for each round of each person who reached the app."""
    keys = [column.name for column in _KEYS]
    rows = [
        dict(zip(keys, (session.code, subject.code, number), strict=True))
        | {f"player_{name}" if name in keys else name: value for name, value in fields.items()}
        | {_TIMED_OUT.name: " ".join(subject.timed_out.get((app, number), ())) or None}
        for session in sessions
        for subject in session.subjects.values()
        if app in subject.apps
        for number, fields in sorted(subject.apps[app].rounds.items())
    ]
    title = f"Rounds of the study's own app {app}, with the fields that it defines"
    columns = list(dict.fromkeys([*keys, *(name for row in rows for name in row)]))
    closed = {name for session in sessions for name in session.closed_fields.get(app, ())}
    own = [_column(name, rows, name in closed or name == "role") for name in columns[len(keys) :]]
    table = ExportTable.of(Codebook(f"{app}.csv", title, (*_KEYS, *own)), columns, rows)
    return table._replace(own=[column.name for column in own if column.name not in closed])


def _column(name: str, rows: Sequence[dict[str, Any]], is_closed: bool) -> Column:
    """Typed text can identify someone, so a replication package leaves it out."""
    if name == _TIMED_OUT.name:
        return _TIMED_OUT
    numeric = all(isinstance(row.get(name), int | float | None) for row in rows)
    meaning = "The app's own field."
    return Column(name, "number" if numeric else "text", meaning, public=numeric or is_closed)


def covariates(subject: Subject) -> dict[str, Any]:
    """Each app's earnings and fields, and the single values that apps stored on the participant.

    Over several rounds, a number is the mean of those filled in, and a text is the last one.
    """
    values: dict[str, Any] = {}
    for app, result in subject.apps.items():
        rounds = [fields for _, fields in sorted(result.rounds.items())]
        for name in dict.fromkeys(name for fields in rounds for name in fields):
            given = [fields[name] for fields in rounds if fields.get(name) is not None]
            if name not in _NOT_COVARIATES:
                numbers = len(given) > 1 and all(isinstance(v, int | float) for v in given)
                values[f"{app}_{name}"] = fmean(given) if numbers else given[-1] if given else None
        values[f"{app}_earnings"] = result.line.amount
        if timeouts := sum(len(pages) for key, pages in subject.timed_out.items() if key[0] == app):
            values[f"{app}_timeouts"] = timeouts
    stored = subject.participant_fields.items()
    return values | {name: value for name, value in stored if isinstance(value, int | float | str)}
