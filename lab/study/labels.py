"""The labels under which people appear in research data, and what is kept out of it."""

import hmac
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from analysis.logs.people import SURVEY
from lab.logs.tables import ExportTable
from lab.record.session import Session

_WORD = re.compile(r"[A-Za-z0-9]+")
_ID, _CODE = "[id]", "[completion code]"
_SHORTEST_ID = 4
_UNMISTAKABLE = 6
"""A shorter secret may be part of a word or a number, so it counts only where it stands alone."""


def export_label(session: Session, code: str) -> str:
    """The same in every export, and no clue to the code, which opens a person's page."""
    # The letter keeps a spreadsheet from reading a label such as 12e4567890 as a number.
    return "p" + hmac.digest(session.first_seed.encode(), code.encode(), "sha256").hex()[:11]


def export_labels(sessions: Iterable[Session]) -> dict[str, str]:
    """For each participant's code, its label."""
    return {code: export_label(s, code) for s in sessions for code in s.subjects}


class Censor:
    """Takes out of an export what names a person, opens their page, or claims their reward."""

    def __init__(self, sessions: Collection[Session], labels: Mapping[str, str]) -> None:
        designs = [session.design for session in sessions]
        rewards = [t for d in designs for t in (d.completion_urls, d.completion_codes)]
        self._rewards = _any_of(secret for table in rewards for secret in table.values())
        people = [(s.design.online, person) for s in sessions for person in s.subjects.values()]
        ids = (text for online, p in people if online for text in (p.label, p.assignment))
        self._ids = _any_of((text for text in ids if len(text) >= _SHORTEST_ID), "[0-9a-f]{24}")
        self._own = {person.code: person.label.casefold() for _, person in people if person.label}
        self._closed = {SURVEY + q.name for d in designs for q in d.survey if q.kind == "choice"}
        self._closed -= {SURVEY + q.name for d in designs for q in d.survey if q.kind != "choice"}
        self._labels = labels
        self._cell = lru_cache(maxsize=100_000)(self._relabelled)

    def rows(self, table: ExportTable) -> Iterator[list[Any]]:
        person = table.columns.index("participant")
        typed = [at for at, name in enumerate(table.columns) if self._is_open(table, name)]
        for row in table.rows:
            for at in typed:
                is_answer = table.columns[at].startswith(SURVEY)
                row[at] = self._answer(row[at], self._own.get(row[person]), is_answer)
            yield [self._cell(cell) if isinstance(cell, str) else cell for cell in row]

    def texts(self, value: Any) -> Any:
        """Researchers type completion codes into their texts."""
        if isinstance(value, dict):
            return {name: self.texts(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self.texts, value))
        return self._rewards.sub(_CODE, value) if isinstance(value, str) else value

    def _is_open(self, table: ExportTable, name: str) -> bool:
        """Whether subjects or an own app fill this column."""
        column = table.codebook.find(name)
        return name not in self._closed and (column is None or name in table.own or SURVEY in name)

    def _answer(self, cell: Any, own: str | None, is_answer: bool) -> Any:
        if cell is None or isinstance(cell, bool):
            return cell
        text = str(cell)
        # A seat's "12" is no reason to lose an age of 12, but an app that stores it as text has
        # copied the label.
        copied = isinstance(cell, str) and not (is_answer and text.isdecimal())
        if text.strip().casefold() == own and (copied or len(text) >= _SHORTEST_ID):
            return _ID if isinstance(cell, str) else None
        if isinstance(cell, str | list | dict) and not text.isdecimal():
            return self._ids.sub(_ID, self._rewards.sub(_CODE, text))
        return _CODE if len(text) >= _UNMISTAKABLE and self._rewards.fullmatch(text) else cell

    def _relabelled(self, text: str) -> str:
        """An own app may store a code in any field. No file holds half an emoji, or a NUL."""
        whole = text.encode(errors="replace").decode().replace("\0", "\ufffd")
        return _WORD.sub(lambda word: self._labels.get(word[0], word[0]), whole)


def _any_of(secrets: Iterable[str], *patterns: str) -> re.Pattern[str]:
    longest_first = sorted(set(secrets) - {""}, key=len, reverse=True)
    each = [
        f"(?i:{re.escape(text)})" if len(text) >= _UNMISTAKABLE else rf"\b{re.escape(text)}\b"
        for text in longest_first
    ]
    return re.compile("|".join([*each, *(f"(?i:{pattern})" for pattern in patterns)]) or "(?!)")
