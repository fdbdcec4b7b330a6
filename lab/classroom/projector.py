"""The page that a teacher shows the class. Its results are made in another process, on request."""

import segno
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from lab.admin.jobs import jobs
from lab.admin.pages import render
from lab.admin.sessions import session_of
from lab.classroom.address import reachable_addresses
from lab.classroom.joining import short_entry
from lab.classroom.roster import roster
from lab.live.session import LiveSession
from lab.texts import direction
from lab.web.runtime import hall


async def page(request: Request) -> Response:
    state = (await _class_of(request)).state
    addresses = await run_in_threadpool(reachable_addresses, request.url)
    chosen = request.query_params.get("address")
    address = chosen if chosen in addresses else next(iter(addresses), str(request.base_url))
    link = address.rstrip("/"), f"/enter/{short_entry(state)}"
    texts = state.texts_for(None)
    return await render(
        request,
        "projector",
        code=state.code,
        words=texts["projector"],
        language=texts["common"]["language"],
        direction=direction(texts["common"]["language"]),
        link=link,
        qr_code=segno.make("".join(link), micro=False).svg_data_uri(light="white", omitsize=True),
        only_here=not addresses,
        other_addresses=[other for other in addresses if other != address],
    )


async def progress(request: Request) -> Response:
    live = await _class_of(request)
    with hall().stored():
        return JSONResponse(roster(live))


async def results(request: Request) -> Response:
    """A POST asks for them anew. Both methods tell how the latest request stands."""
    code = (await _class_of(request)).state.code
    job = jobs().latest("slides", code=code)
    if request.method == "POST":
        job = jobs().start("slides", code=code)
    status = job.status() if job else {}
    return JSONResponse(
        {"working": "step" in status, "error": status.get("error"), **status.get("result", {})}
    )


async def _class_of(request: Request) -> LiveSession:
    live = await session_of(request)
    if not live.design.is_class:
        raise HTTPException(404, "Only a session whose platform is class has a projector page.")
    return live
