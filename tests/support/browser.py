"""Subjects in Chromium, one browser context each."""

import os
import re
import time
from decimal import Decimal
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Error, expect

from lab.quiz import right_answers
from lab.study.secrets import study_secrets

PHONE = {"width": 375, "height": 667}
DESKTOP = {"width": 1200, "height": 800}
WAIT_MS = 60_000
expect.set_options(timeout=WAIT_MS)


class Subject:
    def __init__(self, browser, url, viewport=DESKTOP, **device):
        self.context = browser.new_context(viewport=viewport, ignore_https_errors=True, **device)
        self.context.set_default_timeout(WAIT_MS)
        self.page = self.context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(url)

    @property
    def code(self):
        return re.search(r"/p/(\w+)/", self.page.url)[1]

    @property
    def turn(self):
        """ "yours", "theirs" or "between" once the page takes a click, and else None."""
        live = self.page.locator('#live[data-free="true"]')
        try:
            return next(iter(live.evaluate_all("all => all.map(live => live.dataset.turn)")), None)
        except Error:
            # The page was leaving.
            return None

    def is_at(self, name):
        """After the first part, the address stays the same from page to page."""
        try:
            return bool(self.page.locator(f'main[data-page="{name}"]').count())
        except Error:
            return False

    def expect_page(self, name):
        self.page.wait_for_selector(f'main[data-page="{name}"]', state="attached")
        self.page.wait_for_load_state()

    def submit(self, selector="#form button"):
        with self.page.expect_navigation():
            self.page.click(selector)

    def consent(self, agree=True):
        self.expect_page("Consent")
        self.submit(f"button[value={'yes' if agree else 'no'}]")

    def answer_quiz(self, server, session, wrong=False):
        self.expect_page("Quiz")
        recorded = server.recorded(session)
        quiz = recorded.texts_for(recorded.subjects[self.code])["quiz"]
        for name, answer in right_answers(quiz).items():
            fields = self.page.locator(f"[name={name}]")
            if fields.count() > 1:
                fields.nth((int(answer) - 1 + wrong) % fields.count()).check()
            else:
                fields.fill(str(int(answer) + wrong))
        self.submit()

    def onboard(self, server, session):
        """From consent to the practice page, or to the game's page where there is no practice."""
        self.consent()
        self.expect_page("Instructions")
        self.submit()
        self.answer_quiz(server, session)

    def go_on(self):
        self.page.click("#go-on")

    def finish(self):
        """From the end of the games to the earnings page. Returns the outcome and the total."""
        self.page.wait_for_url(re.compile("/(Survey|Earnings)/"))
        if "/Survey/" in self.page.url:
            self.submit()
        self.expect_page("Earnings")
        assert not self.errors
        totals = self.page.locator("#total").all_inner_texts()
        total = Decimal(re.sub(r"[^\d.]", "", totals[0])) if totals else None
        return self.page.get_attribute("#outcome", "data-outcome"), total

    def box(self, selector):
        """The left, top, right and bottom of the one element that `selector` names.

        It is found and measured in one step, since any message from the server may redraw it.
        """
        ((left, top, right, bottom),) = self.page.evaluate(
            """selector => [...document.querySelectorAll(selector)]
                .map(element => element.getBoundingClientRect())
                .map(box => [box.left, box.top, box.right, box.bottom])""",
            selector,
        )
        assert left < right and top < bottom, f"{selector} is not shown"
        return left, top, right, bottom

    def photograph(self, name):
        if folder := os.environ.get("JRG_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)

    def check(self, name):
        """Fails on a serious axe fault or sideways scrolling. JRG_SCREENSHOTS keeps a picture."""
        self.photograph(name)
        # Halfway through a fade, a button has colours that nobody chose.
        settled = self.page.add_style_tag(content="* { transition: none !important }")
        faults = Axe().run(self.page).response["violations"]
        settled.evaluate("style => style.remove()")
        serious = [fault for fault in faults if fault["impact"] in ("serious", "critical")]
        assert not serious, serious
        assert self.page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def assert_off_until_its_script_runs(page, button):
    """On a slow network a button shows before its script comes, and a click must not be lost."""
    page.route("**/*.js", lambda route: route.abort())
    page.reload()
    assert button.is_disabled()
    page.unroute("**/*.js")
    page.reload()


def log_in(browser, server, address=None):
    admin = Subject(browser, f"{address or server.url}/rooms")
    admin.page.fill("[name=username]", "admin")
    admin.page.fill("[name=password]", study_secrets(server.study).admin_password)
    admin.submit("#btn-login")
    return admin


def play_until(subjects, move, done=None, page="Play"):
    """Has each subject `move(subject)` on their turn, until `done()` or all have left the page."""
    deadline = time.monotonic() + 3 * WAIT_MS / 1000
    while time.monotonic() < deadline:
        staying = [subject for subject in subjects if f"/{page}/" in subject.page.url]
        if not staying or (done and done()):
            return
        acted = [_act(subject, move, page, done) for subject in staying]
        if not any(acted):
            staying[0].page.wait_for_timeout(25)
    raise AssertionError("The games did not end.")


def _act(subject, move, page, done):
    try:
        turn = subject.turn
        due = turn == "between" and subject.page.is_visible("#go-on")
    except Error:
        # The page was leaving.
        return False
    # Asked again, since the turn may have come only now.
    if f"/{page}/" not in subject.page.url or (turn == "yours" and done and done()):
        return False
    if turn == "yours":
        move(subject)
    elif due:
        subject.go_on()
    return turn == "yours" or due
