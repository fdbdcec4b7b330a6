"""The pages for payments, the export, a backup and the report."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from lab.admin.jobs import Job, jobs
from lab.admin.pages import form_of, render, see
from lab.web.runtime import hall

TITLES = {
    "export": "The export",
    "backup": "A backup",
    "report": "The report",
    "pay": "Payment files",
    "batch": "Payment files",
}

_CHUNK_BYTES = 2**18


async def data(request: Request) -> Response:
    made = [job for job in reversed(jobs().by_name.values()) if job.task in TITLES]
    session = request.query_params.get("session", "")
    return await render(request, "data", made=made, titles=TITLES, session=session)


async def payments(request: Request) -> Response:
    chosen = _chosen(request.query_params)
    statement = await jobs().start("statement", **chosen).result()
    for code in chosen["codes"]:
        if (live := hall().sessions.get(code)) and live.state.is_trial:
            statement["notes"].append("This is a trial or a rehearsal, which is not usually paid.")
    return await render(request, "payments", statement=statement, **chosen)


async def make(request: Request) -> Response:
    task, form = request.path_params["task"], await form_of(request)
    chosen = _chosen(form)
    if task in ("export", "report"):
        job = jobs().start(task, codes=chosen["codes"])
    elif task == "backup":
        job = jobs().start(task)
    elif task == "pay":
        agreed = form["agreed"].split() if "agreed" in form else None
        job = jobs().start(task, **chosen, agreed=agreed)
    elif task == "batch":
        job = jobs().start(task, number=_batch_number(form))
    else:
        raise HTTPException(404, f"There is nothing called {task!r} to make.")
    return see(f"jobs/{job.name}")


async def job_page(request: Request) -> Response:
    job = _job(request)
    return await render(request, "job", job=job, state=job.status(), heading=TITLES[job.task])


async def progress(request: Request) -> Response:
    job = _job(request)
    status = job.status()
    shown = {key: status.get(key) for key in ("step", "share")}
    return JSONResponse(shown | {"seconds": int(time.time() - job.started)})


async def file(request: Request) -> Response:
    job, name = _job(request), request.path_params["file"]
    result = job.status().get("result", {})
    if name in result.get("pages", ()):
        kind, headers = "text/html", {"Content-Security-Policy": "script-src 'none'"}
    elif name in result.get("files", ()):
        kind = "application/octet-stream"
        headers = {"Content-Disposition": f'attachment; filename="{name.replace("/", "-")}"'}
    else:
        raise HTTPException(404, "There is no such file.")
    path = job.folder / name
    headers["Content-Length"] = str(path.stat().st_size)
    return StreamingResponse(_chunks(path), headers=headers, media_type=kind)


def _chosen(form: Mapping[str, str]) -> dict[str, Any]:
    session = form.get("session", "")
    return {"codes": [session] if session else [], "unfinished": bool(form.get("unfinished"))}


def _batch_number(form: Mapping[str, str]) -> int:
    try:
        return int(form.get("batch", ""))
    except ValueError:
        raise HTTPException(400, "The form names no batch.") from None


def _job(request: Request) -> Job:
    job = jobs().by_name.get(request.path_params["job"])
    if job is None or job.task not in TITLES:
        raise HTTPException(404, "These files are no longer kept. Make them again.")
    return job


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk
