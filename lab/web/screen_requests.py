"""Refuses the requests that the old web libraries which oTree pins cannot take safely.

| Advisory | Library | Guard |
|---|---|---|
| CVE-2024-24762 | python-multipart | Only plain content types reach its regular expression |
| CVE-2024-53981 | python-multipart | Nothing may stand outside the boundaries |
| CVE-2023-30798, CVE-2024-47874 | starlette | The size of a body and its fields are limited |
| CVE-2023-29159 | starlette | No path may step out of its folder |
| CVE-2026-48710 | starlette | A Host is a name and a port, and cannot change the path |
"""

import re

from starlette.datastructures import Headers
from starlette.types import Scope

from lab.live.limits import MOST_FIELDS

_HOST = re.compile(r"([\w.-]{1,255}|\[[0-9a-fA-F:.]{2,45}\])(:\d{1,5})?", re.ASCII)
_VALUE = r"[\w'()+,./:=?-]{1,80}"
_CONTENT_TYPE = re.compile(rf'[\w.+/-]{{1,80}}(; ?\w{{1,20}}=({_VALUE}|"{_VALUE}")){{0,3}};?')
_PART_HEADER = re.compile(rb'content-disposition: form-data(; \w+="[^"\\]{0,255}"){1,2}', re.I)
_LONGEST_MULTIPART = 100_000


def fault_in_address(scope: Scope) -> str | None:
    path = scope["path"]
    # Windows takes a backslash for a slash, and C: for another drive.
    in_files = path.startswith(("/static/", "/jrg/boards/"))
    if ".." in path.split("/") or re.search(r"[\x00-\x1f\\]", path) or (in_files and ":" in path):
        return "This is no address of the server's."
    if not all(map(_HOST.fullmatch, Headers(scope=scope).getlist("host"))):
        return "The Host header is no host name."
    return None


def fault_in_body(scope: Scope, body: bytes) -> str | None:
    for content_type in Headers(scope=scope).getlist("content-type"):
        if not _CONTENT_TYPE.fullmatch(content_type):
            return "The Content-Type header cannot be read."
        kind = content_type.lower()
        if kind.startswith("multipart/") and not _is_plain_multipart(content_type, body):
            return f"A multipart form must be plain, and at most {_LONGEST_MULTIPART:,} bytes."
        if "urlencoded" in kind and body.count(b"&") + body.count(b";") >= MOST_FIELDS:
            return f"A form may have at most {MOST_FIELDS:,} fields."
    return None


def _is_plain_multipart(content_type: str, body: bytes) -> bool:
    """The parser takes a byte at a time, and gives each part's header to the same expression."""
    boundary = re.search(r'boundary="?([^";]+)', content_type)
    if boundary is None or len(body) > _LONGEST_MULTIPART:
        return False
    before, *parts = body.split(b"--" + boundary[1].encode())
    if before or not parts or parts.pop().rstrip(b"\r\n") != b"--":
        return False
    headers = (line for part in parts for line in part.split(b"\r\n\r\n")[0].split(b"\r\n"))
    named = (line for line in headers if b"disposition" in line.lower())
    return all(map(_PART_HEADER.fullmatch, named))
