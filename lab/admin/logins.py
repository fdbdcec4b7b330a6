"""The link that logs in once, and the logins that have ended."""

import secrets
from collections.abc import MutableMapping
from typing import Any

HOME = "/jrg/admin/"
LINK = "/jrg/login/{token}"

_KEY = "jrg_login"
_unused_tokens: set[str] = set()
_ended: set[str | None] = set()

Cookie = MutableMapping[str, Any]


def new_link() -> str:
    """A path that logs in the first browser to open it, as long as this server runs."""
    token = secrets.token_urlsafe(16)
    _unused_tokens.add(token)
    return LINK.format(token=token)


def use_link(token: str) -> bool:
    valid = token in _unused_tokens
    _unused_tokens.discard(token)
    return valid


def begin(cookie: Cookie) -> None:
    if _KEY not in cookie or has_ended(cookie):
        cookie[_KEY] = secrets.token_hex(8)


def end(cookie: Cookie) -> None:
    """An open socket keeps the cookie that it came with, so the server has to remember."""
    _ended.add(cookie.get(_KEY))


def has_ended(cookie: Cookie) -> bool:
    return cookie.get(_KEY) in _ended
