"""The server's processor time for a subject's page.

A page is one step of a person: the form that they send, and the page that they get. `--against DIR`
measures another checkout's server too, in the same run, with that checkout's own `.venv`.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.crowd import processor_seconds
from lab.quiz import right_answers
from lab.simulated.server import PrivateServer, client

_STEPS = 4


def milliseconds_a_page(python: Path, people: int) -> float:
    command = [str(python), "-P", "-m", "jrg", "serve", "--study", ".", "--port", "{port}"]
    with TemporaryDirectory() as folder, PrivateServer(Path(folder), command=command) as server:
        code, urls = server.create_session("two_players", people + 2, goal=10)
        quiz = right_answers(server.recorded(code).texts_for(None)["quiz"]) | {"tries": "0"}

        def to_practice(url: str) -> None:
            with client() as http:
                url = http.get(url).url
                for form in ({"consent": "yes"}, {}, quiz):
                    url = http.post(url, form).url
            assert "/Practice/" in url

        for url in urls[:2]:
            to_practice(url)
        before = processor_seconds(server)
        for url in urls[2:]:
            to_practice(url)
        return round(1000 * (processor_seconds(server) - before) / (_STEPS * people), 1)


def main(
    people: Annotated[int, typer.Option(min=1)] = 100,
    against: Annotated[Path | None, typer.Option(help="A checkout to compare with.")] = None,
) -> None:
    result = {"ms_a_page": milliseconds_a_page(Path(sys.executable), people)}
    if against:
        result["baseline_ms_a_page"] = milliseconds_a_page(against / ".venv/bin/python", people)
    print(json.dumps(result))


if __name__ == "__main__":
    typer.run(main)
