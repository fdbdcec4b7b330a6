"""An experimenter in Chromium, with no command but `jrg serve`."""

import csv
import re

from playwright.sync_api import expect

from lab.simulated.server import client
from lab.study.payments import read_ledger
from tests.support.browser import (
    DESKTOP,
    PHONE,
    Subject,
    assert_off_until_its_script_runs,
    log_in,
    play_until,
)
from tests.support.race import race_move


def look(admin, name):
    admin.page.set_viewport_size(PHONE)
    admin.check(f"admin-{name}-phone")
    admin.page.set_viewport_size(DESKTOP)
    admin.photograph(f"admin-{name}")


def answer(page, accept):
    """Answers the next question that the page asks. Returns a list that will hold its words."""
    asked = []

    def reply(dialog):
        asked.append(dialog.message)
        dialog.accept() if accept else dialog.dismiss()

    page.once("dialog", reply)
    return asked


def test_trying_a_design_running_it_reading_its_report_and_paying(own_server, browser):
    server = own_server
    admin = Subject(browser, re.search(r"http://\S+/jrg/login/\S+", server.log.read_text())[0])
    desk = admin.page
    look(admin, "home")

    assert 3 <= desk.locator(".rows li:visible").count() <= 8
    desk.locator("details", has=desk.locator("#design-tic_tac_toe")).locator("summary").click()
    desk.check("#games-only")
    with desk.expect_popup() as opened:
        desk.locator("#design-tic_tac_toe").get_by_text("Try side by side").click()
    for player in ("Player 1", "Player 2"):
        opened.value.frame_locator(f"[title='{player}']").locator("#go-on").click()
    expect(opened.value.frame_locator("[title='Player 1']").locator("#title")).to_contain_text("1")
    admin.page = opened.value
    look(admin, "trial")
    admin.page.close()
    admin.page = desk
    desk.locator("#design-free_vs_commit").get_by_text("Texts").click()
    look(admin, "texts")
    desk.go_back()

    desk.get_by_text("Race: more designs").click()
    desk.locator("#design-two_players").get_by_text("New session").click()
    expect(desk.locator("#cost")).to_have_text("Expected cost: $240.00, or $10.00 a person")
    for label, value in {"Places": "2", "Goal": "1", "Games": "2"}.items():
        desk.get_by_label(label, exact=True).fill(value)
    desk.get_by_label("Room").select_option("lab")
    desk.get_by_label("Onboarding").uncheck()
    desk.click("#create")
    expect(desk.locator("#goal-error")).to_contain_text("greater than or equal to 2")
    expect(desk.locator("#goal")).to_be_focused()
    look(admin, "form")
    desk.fill("#goal", "10")
    expect(desk.locator("#cost")).to_have_text("Expected cost: $12.00, or $6.00 a person")
    admin.submit("#create")
    monitor = desk.url

    desk.get_by_text("Printable seat links").click()
    people = [Subject(browser, link) for link in desk.locator("a").all_inner_texts()[:2]]
    for person in people:
        person.submit("#welcome button")
        person.page.wait_for_url(re.compile("/Play/"))
    desk.goto(f"{server.url}/room_with_session/lab")
    desk.get_by_text("Monitor the session").click()
    assert desk.url == monitor
    play_until(people, race_move)
    expect(desk.locator("#summary")).to_contain_text("2 not yet at the last page · 0 done")
    totals = [person.finish()[1] for person in people]
    expect(desk.locator("#summary")).to_contain_text("playing · 2 done")
    desk.get_by_role("link", name="Sessions").click()
    expect(desk.locator(".rows").first).to_contain_text("2 done · 0 declined · cost so far $12.00")
    look(admin, "sessions")

    desk.get_by_role("link", name="Data and report").click()
    look(admin, "data")
    desk.get_by_text("Make the report").click()
    admin.check("admin-working")
    desk.locator("#working").wait_for(state="detached", timeout=240_000)
    look(admin, "report")
    desk.get_by_role("link", name="Read:").click(timeout=5000)
    expect(desk.locator("main")).to_contain_text("free-roll, 2 players to 10")
    desk.go_back()

    desk.get_by_role("link", name="Payments").click()
    expect(desk.locator("#due")).to_have_text("Due: $12.00 to 2 people")
    look(admin, "payments")
    assert_off_until_its_script_runs(desk, desk.get_by_text("Enter batch 1"))
    asked = answer(desk, accept=False)
    desk.get_by_text("Enter batch 1").click()
    assert "$12.00 to 2 people" in asked[0] and read_ledger(server.study) == []
    answer(desk, accept=True)
    desk.get_by_text("Enter batch 1").click()
    with desk.expect_download() as download:
        desk.get_by_text("Download sheet.csv").click()
    look(admin, "batch")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [float(row["pay"]) for row in rows] == totals
    assert not admin.errors


def test_the_monitor_sorts_searches_and_asks_before_it_starts(server, browser):
    code, urls = server.create_session("two_players", 4, computer="random")
    for url, seat in zip(urls, ["T10", "<b>T3", "T2"], strict=False):
        client().get(url, params={"participant_label": seat})
    admin = log_in(browser, server)
    desk = admin.page
    desk.goto(f"{server.url}/jrg/admin/sessions/{code}")
    seats = desk.locator("#subjects tr:visible td:first-child")
    expect(seats).to_have_text(["<b>T3", "T2", "T10"])
    look(admin, "monitor")
    desk.get_by_label("Search").fill("t1 consent")
    expect(seats).to_have_text(["T10"])

    asked = answer(desk, accept=False)
    desk.click("#door")
    assert "Still reading the consent: <b>T3, T2, T10." in asked[0]
    answer(desk, accept=True)
    desk.click("#rehearsal")
    expect(desk.locator("#remarks")).to_contain_text("neither paid nor exported")
    assert server.recorded(code).rehearsal and not server.recorded(code).closed

    admin.context.new_page().goto(f"{server.url}/logout")
    desk.wait_for_url(f"{server.url}/login")
