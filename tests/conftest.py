import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lab.simulated.server import PrivateServer

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Tests never read or fill the user's own cache of solutions. Child processes inherit this.
_cache = tempfile.TemporaryDirectory(prefix="jrg-tests-")
os.environ["JRG_CACHE"] = str(Path(_cache.name) / "solutions")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real server for the tests that do it no harm. Each makes sessions of its own."""
    with PrivateServer(tmp_path_factory.mktemp("shared") / "study") as running:
        yield running


@pytest.fixture
def own_server(tmp_path):
    with PrivateServer(tmp_path / "study") as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    path = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not path:
        pytest.skip("Chromium is not on PATH. Install it, or set CHROMIUM to its path.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def browser(chromium):
    yield chromium
    for context in chromium.contexts:
        context.close()
