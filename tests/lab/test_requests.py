"""Requests that the old web libraries which oTree pins would mishandle, sent to our own server."""

from http.client import HTTPConnection

import pytest

FORM = "application/x-www-form-urlencoded"
PART = b'--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--b--\r\n'


def status_of(server, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, named)
    return connection.getresponse().status


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (f'{FORM}; a="' + "\\" * 36 + "a", b"a=1"),
        (FORM, b"a=1&" * 50_000),
        ("multipart/form-data; boundary=b", b"\r\n" * 1000 + PART),
        ("multipart/form-data; boundary=b", PART.replace(b'"a"', b'"' + b"\\" * 36 + b"a")),
    ],
    ids=["content type", "fields", "preamble", "part's header"],
)
def test_a_form_that_would_hold_up_the_parser_is_refused(server, kind, body):
    assert status_of(server, "/login", body, Content_Type=kind) == 400


def test_a_plain_multipart_form_is_taken(server):
    assert status_of(server, "/login", PART, Content_Type="multipart/form-data; boundary=b") != 400


@pytest.mark.parametrize("step", ["..", "%2e%2e"])
def test_no_file_beside_the_static_folder_is_served(server, step):
    for name in ("_static", "_static_private"):
        (server.study / name).mkdir(exist_ok=True)
        (server.study / name / "a.txt").write_text("a")
    assert status_of(server, "/static/a.txt") == 200
    assert status_of(server, f"/static/{step}/_static_private/a.txt") == 404


def test_a_host_header_cannot_change_the_path(server):
    assert status_of(server, "/rooms", Host="localhost/static/x?") == 404
