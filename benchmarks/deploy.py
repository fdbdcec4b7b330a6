"""Deploys a study to a stand-in for a rented server, and lives with it there.

Run it as root: `./run python -m benchmarks.deploy FOLDER`. The folder keeps the image of Debian
for the next run. It stops at the first fault, and else prints the seconds that each deploy took.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests
from playwright.sync_api import sync_playwright

from benchmarks import rented_host
from benchmarks.rented_host import HOST, LAPTOP, NAME, RentedHost, is_open, wait_until
from lab.study.folder import make_study

browsers: Any = import_module("tests.support.browser")
race_move = import_module("tests.support.race").race_move

ADDRESS = f"https://{NAME}"
IDS = [f"{number}f5e0c1a2b3d4e5f6a7b8c9d" for number in range(3)]
DESIGN = """
[sessions.online]
based_on = "single_turns"
platform = "prolific"
onboarding = false
starts = [[90, 90], [95, 80]]
prize = 1.00
[sessions.online.completion_codes]
completed = "DONE"
no_partner = "WAIT"
replaced = "LEFT"
declined = "NOPE"
failed_quiz = "QUIZ"
"""


class Researcher:
    def __init__(self, host: RentedHost, study: Path) -> None:
        self.host, self.study, self.seconds = host, study, dict[str, float]()
        make_study(study)
        self.add("study.toml", DESIGN)

    def add(self, name: str, text: str) -> None:
        (self.study / name).parent.mkdir(exist_ok=True)
        with (self.study / name).open("a", encoding="utf-8") as file:
            file.write(text)

    def jrg(self, *words: object, refused: str = "", study: Path | None = None) -> str:
        command = [sys.executable, "-m", "jrg", *words, "--study", study or self.study]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        print(done.stderr, file=sys.stderr)
        assert done.returncode == (2 if refused else 0) and refused in done.stderr, done
        return done.stdout

    def deploy(self, name: str, *options: str, refused: str = "") -> str:
        start = time.monotonic()
        printed = self.jrg("deploy", self.host.target, *options, refused=refused)
        self.seconds[name] = round(time.monotonic() - start)
        return printed


def get(path: str) -> requests.Response:
    return requests.get(ADDRESS + path, verify=os.environ["SSL_CERT_FILE"], timeout=60)


def finish(subject: Any) -> Decimal:
    while "/Earnings/" not in subject.page.url:
        browsers.play_until([subject], race_move)
        if "/Survey/" in subject.page.url:
            subject.submit()
        subject.page.wait_for_timeout(100)
    outcome, total = subject.finish()
    assert (outcome, subject.page.inner_text("#code")) == ("completed", "DONE")
    return Decimal(total)


def live_with(host: RentedHost, browser: Any, folder: Path) -> dict[str, float]:
    me = Researcher(host, folder / "study")
    me.jrg("deploy", f"researcher@{LAPTOP}", refused="ssh did not get into")
    printed = me.deploy("first")
    admin = browsers.Subject(browser, re.findall(r"https://\S+", printed)[-1])
    admin.page.goto(f"{ADDRESS}/jrg/admin/designs/online/new")
    admin.page.get_by_label("Places", exact=True).fill("4")
    admin.submit("#create")
    entry = admin.page.input_value("#entry").partition("?")[0]

    def arrive(pid: str) -> Any:
        subject = browsers.Subject(browser, f"{entry}?PROLIFIC_PID={pid}", browsers.PHONE)
        subject.page.wait_for_selector('#live[data-turn="yours"]')
        return subject

    totals = [finish(arrive(IDS[0]))]
    for words in (["serve"], ["pay"], ["export", "--out", str(folder / "stale")]):
        me.jrg(*words, refused=f"lives at {ADDRESS}")
    host.as_root(f"python3 -m http.server --bind {HOST} 9000 >/dev/null 2>&1 &")
    assert {*filter(is_open, (22, 80, 443, 2019, 8000, 8001, 9000))} == {22, 80, 443}
    assert requests.get(f"http://{NAME}/login", allow_redirects=False, timeout=9).is_redirect

    playing = arrive(IDS[1])
    me.add("_static/new.txt", "new")
    me.deploy("while someone plays", refused="People are taking part: 1")
    assert get("/static/new.txt").status_code == 404
    me.deploy("update", "--now")
    assert get("/static/new.txt").text == "new"
    totals.append(finish(playing))

    me.add("broken/__init__.py", "from a_missing_library import BasePlayer\n")
    apps = json.dumps(["onboarding", "jrg_free_roll", "broken", "payout"])
    me.add("study.toml", f'[sessions.b]\nbased_on = "two_players"\napp_sequence = {apps}\n')
    me.deploy("broken update", refused="Trying the study on a copy")
    assert get("/login").ok
    Researcher(host, folder / "other").deploy("another study", refused="from another folder")
    assert not (folder / "other/deployed.json").exists()

    playing = arrive(IDS[2])
    host.shut_down()
    host.boot()
    wait_until(lambda: get("/login").ok)
    totals.append(finish(playing))

    host.as_root("for n in $(seq 10 29); do touch /var/lib/jrg/backups/daily-2020$n.zip; done")
    host.as_root("systemctl is-active jrg-backup.timer && systemctl start jrg-backup")
    daily = sorted((host.root / "var/lib/jrg/backups").glob("daily-*"))
    assert len(daily) == 14
    logs = host.as_root("journalctl --unit caddy --unit jrg")
    assert not any(pid in logs for pid in IDS) and "PROLIFIC_PID" not in logs
    assert printed.split("Password: ")[1].split()[0] not in logs
    me.jrg("restore", daily[-1], study=folder / "home")
    me.jrg("pay", "--paid-since-backup", "nothing", study=folder / "home")
    sheet = json.loads(host.as_root("jrg pay --json"))["payments"]
    bonuses = {pid: total - 5 for pid, total in zip(IDS, totals, strict=True) if total > 5}
    assert {p["label"]: Decimal(p["amount"]) for p in sheet if Decimal(p["amount"])} == bonuses
    return me.seconds


def main(folder: Path) -> None:
    image = folder / "image"
    if "JRG_OUTSIDE" not in os.environ:
        if not (image / "etc/sudoers.d/researcher").exists():
            rented_host.make_image(image)
        again = [sys.executable, "-m", "benchmarks.deploy", str(folder)]
        with rented_host.network():
            inside = ["ip", "netns", "exec", rented_host.LAPTOP_NETWORK, *again]
            sys.exit(subprocess.call(inside, env=os.environ | {"JRG_OUTSIDE": str(os.getpid())}))
    with (
        TemporaryDirectory(dir=folder) as scratch,
        RentedHost(image, Path(scratch)) as host,
        sync_playwright() as playwright,
    ):
        os.environ.update(host.environment)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print(json.dumps({"seconds": live_with(host, browser, Path(scratch))}))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
