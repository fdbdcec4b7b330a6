"""The recipe in docs/hosting.md, with a real nginx on loopback."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import Subject, log_in, play_until
from tests.support.race import race_move
from tests.support.sockets import CODES
from tests.support.waiting import eventually

RECIPE = re.search(
    r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs/hosting.md").read_text("utf-8"), re.S
)[1]
CERTIFY = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout privkey.pem -out fullchain.pem"


@pytest.fixture
def proxy(server, tmp_path):
    if not (shutil.which("nginx") and shutil.which("openssl")):
        pytest.skip("nginx or openssl is not on PATH.")
    subprocess.run(["openssl", *CERTIFY.split()], cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    site = RECIPE.replace("443", f"127.0.0.1:{port}").replace(":8000", f":{server.port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http {"
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + site.replace("/etc/ssl/study", str(tmp_path))
        + "}"
    )
    with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        eventually((tmp_path / "nginx.pid").exists)
        yield f"https://127.0.0.1:{port}"
        nginx.terminate()


def test_a_subject_and_the_experimenter_work_through_https(server, browser, proxy):
    settings = {"platform": "generic", "goal": 10, "games": 1, "practice_games": 0}
    code = server.create_session("against_computer", 1, completion_codes=CODES, **settings).code
    desk = log_in(browser, server, proxy).page
    desk.goto(f"{proxy}/AdminReport/{code}")
    link = desk.input_value("#entry")
    assert link.startswith(f"{proxy}/enter/")
    subject = Subject(browser, f"{link}behind-a-proxy")
    subject.onboard(server, code)
    play_until([subject], race_move)
    assert subject.finish()[0] == "completed"
    assert subject.page.url.startswith(proxy)
    expect(desk.locator("#summary")).to_contain_text("1 done")
