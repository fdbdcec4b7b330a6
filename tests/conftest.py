import os
import shutil
import tempfile
from pathlib import Path

import joblib
import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, settings

from tests.support.server import SeededServer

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
# Nor do they touch the user's own database.
os.environ.pop("DATABASE_URL", None)


# These start no server and no browser, and fit few models.
_QUICK = (
    *("analysis/behaviour", "analysis/bidding", "analysis/coins", "analysis/statistics"),
    *("analysis/race/test_audit", "analysis/race/test_scoring", "analysis/race/test_sentences"),
    *("analysis/test_findings", "arcade/test_tables", "classroom/test_results", "design", "games"),
    *("jrg/test_manual", "jrg/test_pay", "lab/test_dropouts", "lab/test_lobby", "lab/test_parts"),
    *("lab/test_store", "lab/test_texts", "solver"),
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    def is_quick(item):
        return item.nodeid.removeprefix("tests/").startswith(_QUICK)

    for item in filter(is_quick, items):
        item.add_marker("quick")
    # Slow files start first, so that no core is left waiting for one at the end.
    items.sort(key=lambda item: (is_quick(item), "browser" not in item.path.name))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Two more than the cores, since tests often wait. A file's tests share one process."""
    named = {Path(argument.partition("::")[0]) for argument in config.args}
    files = sum(len(list(path.rglob("test_*.py"))) if path.is_dir() else 1 for path in named)
    return min(files, joblib.cpu_count() + 2) if files > 1 else 0


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One real server for a file's tests that do it no harm. Each makes sessions of its own.

    Files share none: a study remembers every id, and chance decides which files share a process.
    """
    with SeededServer(tmp_path_factory.mktemp("shared") / "study") as running:
        yield running


@pytest.fixture
def own_server(tmp_path):
    with SeededServer(tmp_path / "study") as running:
        yield running


@pytest.fixture
def postgres_admin():
    url = os.environ.get("JRG_TEST_POSTGRES")
    if not url:
        pytest.skip("Set JRG_TEST_POSTGRES to the URL of a PostgreSQL server that tests may use.")
    return sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.pool.NullPool)


@pytest.fixture
def new_postgres(postgres_admin):
    """Makes an empty database at each call, and returns its URL."""
    names = []

    def create():
        names.append(f"jrg_test_{os.urandom(6).hex()}")
        postgres_admin.execute(f"CREATE DATABASE {names[-1]}")
        return f"{str(postgres_admin.url).rpartition('/')[0]}/{names[-1]}"

    yield create
    for name in names:
        postgres_admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres(new_postgres):
    return new_postgres()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The environment that gives a server each kind of database."""
    on_postgres = request.param == "postgres"
    return {"DATABASE_URL": request.getfixturevalue("postgres")} if on_postgres else {}


@pytest.fixture(scope="module")
def chromium():
    # The headless shell is the same engine without windows, and takes a third of the time.
    installed = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))
    path = os.environ.get("CHROMIUM") or next(filter(None, installed), None)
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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))


def _failed_if_skipped(report):
    """CI installs all that the tests need, so there a skip is a fault."""
    if report.skipped and os.environ.get("JRG_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
