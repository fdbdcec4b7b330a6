"""A package's README, its codebook, and the texts that subjects saw."""

import os
import platform
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
from mako.template import Template

from analysis.logs.people import SURVEY
from analysis.package.anonymous import Anonymous
from analysis.pipeline import Analysis
from design.codebook import Codebook, Column, Kind


def readme(study: Anonymous, analysis: Analysis, seconds: float, skipped_games: int) -> str:
    template = Template(Path(__file__).with_name("readme.mako").read_text("utf-8"))
    return str(
        template.render(
            study=study,
            skipped_games=skipped_games,
            simulated=any(report.simulated for report in analysis.reports.values()),
            exhibits=list(_exhibits(analysis)),
            version=metadata.version("jrg"),
            python=platform.python_version(),
            machine=f"{platform.system()} on {platform.machine()} with {os.cpu_count()} cores",
            seconds=max(1, round(seconds)),
            plain=_plain,
        )
    )


def codebook(study: Anonymous) -> str:
    questions = {
        SURVEY + question["name"]: question["text"]
        for session in study.sessions.values()
        for question in session["design"].get("survey", ())
    }
    parts = ["# Codebook\n"]
    for book, table in study.tables.items():
        own = replace(book, columns=tuple(_columns(book, table, questions)))
        parts += [f"## data/{book.file}\n", f"{book.title}.\n", own.markdown()]
    return "\n".join(parts)


def texts(value: Any, depth: int = 1) -> str:
    """Nested texts as Markdown, with a heading for each name."""
    if isinstance(value, list):
        value = dict(enumerate(value, 1))
    if not isinstance(value, Mapping):
        fence = "`" * max(3, str(value).count("`") + 1)
        return f"{fence}text\n{value}\n{fence}\n"
    heading = "#" * min(depth, 6)
    return "\n".join(
        f"{heading} {_plain(str(name))}\n\n{texts(item, depth + 1)}" for name, item in value.items()
    )


def _columns(book: Codebook, table: pd.DataFrame, questions: Mapping[str, str]) -> Iterator[Column]:
    for name in table:
        kind: Kind = "number" if pd.api.types.is_numeric_dtype(table[name]) else "text"
        own = Column(name, kind, "The researcher's own column.")
        if name in questions:
            yield replace(own, meaning=f"The answer to: {_plain(questions[name])}")
        else:
            known = book.find(name)
            required = name in book.required
            yield replace(known or own, name=name.replace("`", "'"), required=required)


def _exhibits(analysis: Analysis) -> Iterator[tuple[str, str, str]]:
    """Each one's number in its report, its title and its files."""
    for at, (game, report) in enumerate(analysis.reports.items()):
        folder, of = (f"{game}/", f" ({game})") if at else ("", "")
        for number, table in enumerate(report.tables, 1):
            yield f"Table {number}{of}", table.title, f"{folder}tables/{table.name}.tex"
        for number, figure in enumerate(report.figures, 1):
            yield f"Figure {number}{of}", figure.title, f"{folder}figures/{figure.name}.pdf"


def _plain(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return "".join("\\" * (c in "\\`*_[]<>|&~$") + c for c in " ".join(text.split()))
