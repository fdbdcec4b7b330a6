"""The home page with its designs, trying one, and starting a session of one."""

import asyncio
from collections.abc import Mapping
from functools import cache
from html import unescape
from math import lcm
from pathlib import Path
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from design import Design
from design.configs import study_settings
from design.design import is_online
from design.games import games
from design.outcome import Outcome
from lab.admin import form
from lab.admin import otree_internals as otree
from lab.admin.cost import expected_cost
from lab.admin.logins import HOME
from lab.admin.pages import form_of, render, see
from lab.admin.sessions import session_of
from lab.admin.words import sentence
from lab.live.limits import MOST_PLACES
from lab.web.runtime import hall
from solver.errors import InputError, JrgError

PLACES, ROOM = "session.places", "session.room"
"""The form's own fields. No setting has a dot in its name."""

_USUAL_PLACES = 24
_PLACES_BY_PLATFORM = {"friends": 1, "class": 120}
_MOST_FRAMES = 24


class Listed(NamedTuple):
    name: str
    title: str
    config: dict[str, Any]
    design: Design


async def home(request: Request) -> Response:
    """The study's own designs and the featured ones come first. The rest are folded away."""
    own = study_settings(Path.cwd()).get("sessions", {})
    featured = [name for game in games(Path.cwd()).values() for name in game.featured]
    first, by_game = [], dict[str, list[Listed]]()
    for listed in (await run_in_threadpool(_designs)).values():
        played = dict.fromkeys(arm.game.name for arm in listed.design.treatments)
        if listed.name in own or listed.name in featured or not played.keys() <= games().keys():
            first.append(listed)
        else:
            by_game.setdefault(" and ".join(played), []).append(listed)
    first.sort(key=lambda d: featured.index(d.name) if d.name in {*featured} - {*own} else -1)
    return await render(request, "designs", first=first, by_game=by_game, sentence=sentence)


async def try_out(request: Request) -> Response:
    listed, typed = await design_of(request), await form_of(request)
    changes = _for_a_trial(listed.config, alone=typed.get("with") == "computer")
    if typed.get("games_only"):
        changes["onboarding"] = False
    design = await run_in_threadpool(Design.from_config, listed.config | changes, Path.cwd())
    people = 1 if typed.get("with") == "computer" else design.block_size
    places = lcm(people, otree.places_step(listed.name))
    code = await _create(listed.name, design, places, changes, None, demo=True)
    return see(f"trials/{code}")


async def trial(request: Request) -> Response:
    """Each player's page in a frame of its own."""
    state = (await session_of(request)).state
    urls = await otree.with_tables(otree.start_urls, state.code)
    if not (state.demo and 0 < len(urls) <= _MOST_FRAMES):
        raise HTTPException(404, f"Only a trial of up to {_MOST_FRAMES} players can be shown here.")
    if len(urls) == 1:
        return RedirectResponse(urls[0], 302)
    return await render(request, "trial", urls=urls, code=state.code, config=state.config_name)


async def new_session(request: Request) -> Response:
    listed = await design_of(request)
    design, step = listed.design, lcm(listed.design.block_size, otree.places_step(listed.name))
    fields = form.fields_of(listed.config, design)
    platforms = [choice for f in fields if f.name == "platform" for choice in f.choices]
    return await render(
        request,
        "new_session",
        listed=listed,
        about=sentence(design),
        fields=fields,
        differences=form.differences(design),
        online=list(filter(is_online, platforms)),
        places=max(_PLACES_BY_PLATFORM.get(design.platform, _USUAL_PLACES) // step, 1) * step,
        rooms=await otree.with_tables(otree.rooms),
    )


async def submit(request: Request) -> Response:
    """Checks the form as it is filled in, and creates the session when it says `create`."""
    listed, typed = await design_of(request), await form_of(request)
    design, changes, errors = await run_in_threadpool(form.check, listed.config, typed, Path.cwd())
    room = typed.get(ROOM) or None
    try:
        places = _places(typed.get(PLACES, ""), design, otree.places_step(listed.name))
    except InputError as error:
        errors[PLACES] = str(error)
    if room and room not in otree.room_names():
        errors[ROOM] = "There is no such room in study.toml."
    if errors:
        return JSONResponse({"errors": errors})
    if not typed.get("create"):
        return JSONResponse(await run_in_threadpool(_preview, design, places))
    try:
        code = await _create(listed.name, design, places, changes, room, demo=False)
    except JrgError as error:
        if form.CODES in str(error):
            return JSONResponse({"errors": _missing_codes(str(error))})
        return JSONResponse({"errors": {"": str(error)}})
    return JSONResponse({"go": f"{HOME}sessions/{code}"})


async def design_of(request: Request) -> Listed:
    designs: dict[str, Listed] = await run_in_threadpool(_designs)
    if (name := request.path_params["design"]) not in designs:
        raise HTTPException(404, f"This study has no design {name!r}.")
    return designs[name]


@cache
def _designs() -> dict[str, Listed]:
    """The study's own come first."""
    own, configs = study_settings(Path.cwd()).get("sessions", {}), otree.session_configs()
    return {
        name: Listed(
            name, unescape(config["display_name"]), config, Design.from_config(config, Path.cwd())
        )
        for name, config in sorted(configs.items(), key=lambda item: item[0] not in own)
    }


def _for_a_trial(config: Mapping[str, Any], alone: bool) -> dict[str, Any]:
    """One table to a matching group. A treatment's own settings would beat the session's."""
    trial = {"matching_group": 0} | ({"opponent": "computer"} if alone else {})
    if parts := config.get("parts"):
        between = {
            "treatments": {
                k: _without(arm, trial) for k, arm in config.get("treatments", {}).items()
            }
        }
        return trial | between | {"parts": [part | trial for part in parts]}
    if treatments := config.get("treatments"):
        return trial | {"treatments": {label: arm | trial for label, arm in treatments.items()}}
    return trial


def _without(settings: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}


def _places(text: str, design: Design, step: int) -> int:
    least = max(map(design.smallest_group, design.first_treatments))
    if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= MOST_PLACES):
        raise InputError(f"Input should be a whole number from {least} to {MOST_PLACES:,}.")
    if int(text) % step:
        raise InputError(f"The study's own apps need a multiple of {step}.")
    return int(text)


def _preview(design: Design, places: int) -> dict[str, Any]:
    cost, notes = expected_cost(design, places), design.idle_settings()
    if places % design.block_size and not design.is_class:
        notes.append(f"With a multiple of {design.block_size} places, all groups would be full.")
    total, each = (design.currency + design.written(amount) for amount in (cost.total, cost.each))
    return {
        "about": sentence(design),
        "cost": f"Expected cost: {total}, or {each} a person",
        "assumptions": " ".join(cost.assumptions),
        "notes": notes,
    }


def _missing_codes(refusal: str) -> dict[str, str]:
    """The refusal names the first outcome that has neither a code nor an address."""
    named = [outcome for outcome in Outcome if f" {outcome} " in refusal]
    needed = "Online, people need this code to claim the platform's reward."
    return {f"{form.CODES}.{outcome}": needed for outcome in named} or {"": refusal}


async def _create(
    name: str, design: Design, places: int, changes: dict[str, Any], room: str | None, demo: bool
) -> str:
    # Solved first, since oTree holds up every subject's page while it creates a session.
    design = await run_in_threadpool(design.with_chosen_starts)
    for treatment in design.treatments:
        await run_in_threadpool(treatment.game.prepare)
    for job in await run_in_threadpool(hall().prepare, design):
        await asyncio.shield(asyncio.wrap_future(job))
    return await otree.create_session(name, places, changes, room, demo)
