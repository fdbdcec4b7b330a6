"""What a lab relies on, and one browser cannot show: its network, its phones and its office."""

import shutil
import subprocess
import sys

import pytest

from tests.jrg.studies import paid, played
from tests.support.browser import log_in
from tests.support.files import read_rows

# Two machines on one cable. The server's side is a new network too, so it meets no other.
TWO_MACHINES = """
mount -t tmpfs none /run && ip link set lo up && ip netns add seat
ip link add wire type veth peer wire netns seat
ip address add 192.0.2.1/24 dev wire && ip link set wire up
ip -n seat address add 192.0.2.2/24 dev wire && ip -n seat link set wire up
get='import sys, urllib.request; urllib.request.urlopen(sys.argv[1])'
fetch() { "$@" env no_proxy='*' "$PYTHON" -c "$get" "$link" 2>/dev/null; }
for option in --port=8000 --lan; do
    "$PYTHON" -u -m jrg serve $option >log & server=$!
    link=http://127.0.0.1:8000/login
    until fetch env; do kill -0 $server; sleep 0.2; done
    link=http://192.0.2.1:8000/login
    fetch ip netns exec seat && echo "$option reached" || echo "$option refused"
    kill $server; wait $server || true
done
cat log
"""


def need(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"{missing[0]} is not on PATH.")


def test_only_with_lan_does_another_machine_reach_the_address_shown(tmp_path):
    need("unshare", "ip")
    apart = ["unshare", "--map-root-user", "--net", "--mount"]
    if subprocess.run([*apart, "true"], capture_output=True).returncode:
        pytest.skip("This system allows no network namespaces.")
    command = [*apart, "env", f"PYTHON={sys.executable}", "sh", "-ec", TWO_MACHINES]
    said = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=240)
    assert said.splitlines()[:2] == ["--port=8000 refused", "--lan reached"]
    assert "Open:     http://192.0.2.1:8000/" in said


def test_the_projectors_qr_code_holds_the_link_that_it_shows(server, browser, tmp_path):
    need("zbarimg")
    code, _ = server.create_session("race_teaching", 2, goal=10)
    page = log_in(browser, server).page
    page.goto(f"{server.url}/jrg/class/{code}")
    page.screenshot(path=tmp_path / "screen.png")
    read = subprocess.check_output(["zbarimg", "-q", "--raw", tmp_path / "screen.png"], text=True)
    assert read.strip() == page.inner_text("#link").replace("\n", "")
    page.goto(read.strip())
    assert page.is_visible("#nickname")


def test_libreoffice_shows_the_sheets_amounts_and_runs_no_label(tmp_path, capsys):
    need("soffice")
    played(tmp_path, ["=1+1", "02"], currency="€")
    paid(capsys, tmp_path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    as_shown = "csv:Text - txt - csv (StarCalc):44,34,76"
    command = ["soffice", profile, "--convert-to", as_shown, "payments/batch-1/sheet.xlsx"]
    subprocess.run([*command, "--headless"], cwd=tmp_path, check=True, timeout=240)
    rows = read_rows(tmp_path / "sheet.csv")
    assert [(row["seat_or_id"], row["currency"]) for row in rows] == [("02", "€"), ("=1+1", "€")]
    assert sorted(row["pay"] for row in rows) == ["5.00", "6.50"]
