"""Results go to standard output; progress and warnings go to standard error."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from io import TextIOWrapper
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress
from rich.text import Text

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]

# Control characters but for tab and line feed, and those that reverse the direction of a line.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _TextConsole(Console):
    """Writes out control characters, with which a label could redraw the terminal."""

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(_CONTROL.sub(lambda c: ascii(c[0])[1:-1], text), **options)


for _stream in (sys.stdout, sys.stderr):
    if isinstance(_stream, TextIOWrapper):
        # Windows writes a file or a pipe in the local code page, which lacks most characters.
        _unchosen = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
        _stream.reconfigure(encoding="utf-8" if _unchosen else None, errors="backslashreplace")

# Markup is off so that a user's label, such as "[red]", stays text.
stdout = _TextConsole(markup=False, highlight=False, emoji=False, soft_wrap=True)
stderr = _TextConsole(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share of the work done, from 0 to 1."""
    with Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task(description, total=1)
        yield lambda share: bar.update(task, completed=share)
