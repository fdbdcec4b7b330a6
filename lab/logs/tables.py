"""What the tables of an export share."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

from design.codebook import Codebook
from lab.record.session import Session
from lab.record.subject import Subject


class ExportTable(NamedTuple):
    codebook: Codebook
    columns: list[str]
    rows: Iterator[list[Any]]
    own: Collection[str] = ()
    """The columns that an own app fills."""

    @classmethod
    def of(cls, codebook: Codebook, columns: list[str], rows: Iterable[Mapping[str, Any]]) -> Self:
        return cls(codebook, columns, ([row.get(name) for name in columns] for row in rows))


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def cluster_of(session: Session, subject: Subject) -> str | None:
    return f"{session.code}-{subject.group.number}" if subject.group else None
