"""What all the experimenter's pages share: the login, the check on forms, and the templates."""

import secrets
import time
from collections.abc import Awaitable, Callable
from functools import wraps
from pathlib import Path
from typing import Any

from mako.lookup import TemplateLookup
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from lab.admin import logins
from lab.admin import otree_internals as otree
from lab.admin.logins import HOME
from solver.errors import JrgError

Endpoint = Callable[[Request], Awaitable[Response]]

# The filter "h" escapes all that a template prints.
_TEMPLATES = TemplateLookup(
    [str(Path(__file__).parent.with_name(name) / "templates") for name in ("admin", "classroom")],
    default_filters=["h"],
    strict_undefined=True,
)
_HEADERS = {"Cache-Control": "no-store", "X-Frame-Options": "SAMEORIGIN"}


def locked(endpoint: Endpoint) -> Endpoint:
    """The endpoint behind the login. A POST must come from one of our own forms."""

    @wraps(endpoint)
    async def guarded(request: Request) -> Response:
        if not otree.is_admin(request):
            return RedirectResponse("/login", 302)
        try:
            await _check_form(request)
            response = await endpoint(request)
        except HTTPException as error:
            response = await _refusal(request, error.detail, error.status_code)
        except JrgError as error:
            response = await _refusal(request, str(error), 400)
        response.headers.update(_HEADERS)
        return response

    return guarded


async def log_in_once(request: Request) -> Response:
    """A link that has been used leads to the ordinary login."""
    if logins.use_link(request.path_params["token"]):
        otree.log_in(request)
    return RedirectResponse(HOME, 302)


async def to_home(request: Request) -> Response:
    return RedirectResponse(HOME, 302)


async def render(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    shared = {
        "home": HOME,
        "path": request.url.path,
        "study": Path.cwd().name,
        "csrf": (otree.CSRF_FIELD, otree.csrf_token(request)),
        "when": lambda seconds: time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds)),
    }

    def fill() -> str:
        return str(_TEMPLATES.get_template(f"{template}.mako").render(**shared, **values))

    return HTMLResponse(await run_in_threadpool(fill), status)


async def form_of(request: Request) -> dict[str, str]:
    form = await request.form()
    return {name: value.strip() for name, value in form.items() if isinstance(value, str)}


def see(path: str) -> Response:
    """Leads from a form to one of our pages."""
    return RedirectResponse(HOME + path, 303)


async def _check_form(request: Request) -> None:
    if request.method == "POST":
        sent = (await form_of(request)).get(otree.CSRF_FIELD, "")
        if not secrets.compare_digest(sent.encode(), otree.csrf_token(request).encode()):
            raise HTTPException(403, "This form is out of date. Go back, and reload its page.")


async def _refusal(request: Request, reason: str, status: int) -> Response:
    return await render(request, "refusal", status, reason=reason)
