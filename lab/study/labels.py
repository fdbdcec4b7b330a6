"""The labels under which people appear in research data. A participant's code opens their page."""

import hmac
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from analysis.logs.people import SURVEY
from lab.logs.tables import ExportTable
from lab.record.session import Session

_WORD = re.compile(r"[A-Za-z0-9]+")


def export_label(session: Session, code: str, hide: bool | None = None) -> str:
    """The same in every export, and no clue to the code.

    Sessions of format 1 were exported under their codes, and stay so unless `hide` is true.
    """
    if not (session.format > 1 if hide is None else hide):
        return code
    # The letter keeps a spreadsheet from reading a label such as 12e4567890 as a number.
    return "p" + hmac.digest(session.first_seed.encode(), code.encode(), "sha256").hex()[:11]


def export_labels(sessions: Iterable[Session], hide: bool | None = None) -> dict[str, str]:
    """For each participant's code, its label."""
    return {code: export_label(s, code, hide) for s in sessions for code in s.subjects}


class Censor:
    """Takes out of an export what opens a person's page, or claims a platform's reward."""

    def __init__(self, sessions: Iterable[Session], labels: Mapping[str, str]) -> None:
        designs = [session.design for session in sessions]
        rewards = [t for d in designs for t in (d.completion_urls, d.completion_codes)]
        # A shorter code may well be a word or a number too.
        long = {secret for table in rewards for secret in table.values() if len(secret) >= 6}
        self._rewards = sorted(long, key=len, reverse=True)
        self._labels = labels
        self._cell = lru_cache(maxsize=100_000)(self._relabelled)

    def rows(self, table: ExportTable) -> Iterator[list[Any]]:
        answers = [at for at, name in enumerate(table.columns) if name.startswith(SURVEY)]
        for row in table.rows:
            for at in answers:
                row[at] = self.texts(row[at])
            yield [self._cell(cell) if isinstance(cell, str) else cell for cell in row]

    def texts(self, value: Any) -> Any:
        """Researchers type completion codes into their texts, and subjects into their answers."""
        if isinstance(value, dict):
            return {name: self.texts(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self.texts, value))
        for secret in self._rewards if isinstance(value, str) else ():
            value = value.replace(secret, "[completion code]")
        return value

    def _relabelled(self, text: str) -> str:
        """An own app may store a code in any field. Half an emoji, which no file holds, is "?"."""
        whole = text.encode(errors="replace").decode()
        return _WORD.sub(lambda word: self._labels.get(word[0], word[0]), whole)
