"""One printable page of everything that a design's subjects will read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from design import Design
from lab.admin.designs import design_of
from lab.admin.pages import render
from lab.admin.sessions import session_of
from lab.admin.words import sentence
from lab.texts import direction, resolve, to_html

Texts = Mapping[str, Mapping[str, Any]]
"""For each treatment's label, its texts by section."""

_IN_ORDER = {
    "class": "Joining the class, and around a student's results",
    "consent": "Consent",
    "instructions": "Instructions",
    "instructions_with_stand_in": "A later part's instructions, once a player has left",
    "choice": "The list of prices",
    "quiz": "The quiz",
    "quiz_page": "Around the quiz",
    "lobby": "The waiting room",
    "game": "Around the game",
    "board": "On the game's board",
    "questions": "The survey",
    "survey": "Around the survey",
    "payout": "The last page",
    "lesson": "The class's results",
    "projector": "On the projector",
    "entry": "On arriving, or when something goes wrong",
    "common": "On every page",
}


class Passage(NamedTuple):
    section: str
    heading: str
    readers: list[str]
    """The treatments whose people read it. Empty if all do."""
    words: Any


async def of_design(request: Request) -> Response:
    listed = await design_of(request)
    design = await run_in_threadpool(listed.design.with_chosen_starts)

    def resolved() -> Texts:
        return {arm.label: resolve(design, arm, Path.cwd()) for arm in design.treatments}

    return await _page(request, listed.title, design, await run_in_threadpool(resolved))


async def of_session(request: Request) -> Response:
    state = (await session_of(request)).state
    return await _page(request, f"Session {state.code}", state.design, state.texts)


def passages(design: Design, texts: Texts) -> list[Passage]:
    """Each section once, or once for each wording where the treatments differ."""
    sections = dict.fromkeys([*_IN_ORDER, *(name for own in texts.values() for name in own)])
    found: list[Passage] = []
    for section in sections:
        wordings = {label: _section(design, label, own, section) for label, own in texts.items()}
        for label, words in wordings.items():
            readers = [other for other, same in wordings.items() if same == words]
            if words and readers[0] == label:
                heading = _IN_ORDER.get(section, section.replace("_", " ").capitalize())
                found.append(Passage(section, heading, readers * (readers != [*texts]), words))
    return found


def _section(design: Design, label: str, texts: Mapping[str, Any], section: str) -> Any:
    if section == "choice" and (part := design.treatment(label)).choose_between:
        prices = ", ".join(design.currency + design.written(price) for price in part.prices)
        return texts[section] | {"prices": f"{' or '.join(part.choose_between)}, at {prices}"}
    if section != "questions":
        words = texts.get(section, {})
        return words if isinstance(words, str) else {k: text for k, text in words.items() if text}
    asked = (q for q in design.survey if label in (q.treatments or [label]))
    return [q.model_dump() | texts.get(section, {}).get(q.name, {}) for q in asked]


def _own_pages(design: Design) -> dict[str, str]:
    """The templates of the study's own apps, whose words only running them could fill in."""
    files = (file for app in design.apps.own for file in sorted(Path(app).rglob("*.html")))
    return {file.as_posix(): file.read_text("utf-8", "replace") for file in files}


async def _page(request: Request, name: str, design: Design, texts: Texts) -> Response:
    language = next(iter(texts.values()))["common"]["language"]
    return await render(
        request,
        "reading",
        name=name,
        about=sentence(design),
        unit="part" if design.parts else "treatment",
        passages=passages(design, texts),
        own_pages=await run_in_threadpool(_own_pages, design),
        language=language,
        direction=direction(language),
        markdown=lambda text: Markup(to_html(text)),
    )
