"""Each treatment of the race, played in Chromium by keyboard alone, at a phone's width."""

import pytest
from playwright.sync_api import expect

from lab.study.export import export
from tests.support.browser import PHONE, Subject, play_until
from tests.support.files import read_rows

SHORT = {"goal": 24, "games": 1, "practice_games": 0, "computer": "hold at 6"}
ALONE = SHORT | {"opponent": "computer", "computer_seconds": 0}
DIE = [1, 0, 3, 3, 5, 8, 10]

# What the page shows of the subject's own latest turn, and the advice as the log writes it.
SHOWN = """() => {
    const lane = document.querySelector(".lane.you");
    const dice = (part) => [...lane.querySelectorAll(`${part} .die`)];
    const share = (item) => (parseFloat(item.lastChild.textContent) / 100).toFixed(3);
    const chances = [...document.querySelectorAll("#chances li")]
        .map((item) => `${item.dataset.move} ${share(item)}`);
    return {
        faces: dice(".turn").map((die) => die.dataset.face),
        marks: dice(".turn").map((die) => die.matches(".bust") ? "bust" : die.textContent),
        plan: window.lastPlan ?? "",
        next_face: dice(".next-die")[0]?.dataset.face ?? "",
        advice: document.querySelector("#advice-title b")?.dataset.move ?? chances.join("; "),
    };
}"""
# A plan leaves the page when the next is due, so it is noted when drawn, with its dice so far.
WATCH = """() => {
    window.diceDrawn = [];
    new MutationObserver(() => {
        const plan = document.querySelector(".lane.you .planned");
        if (!plan) return;
        window.lastPlan = plan.textContent.match(/[0-9]+/)[0];
        window.diceDrawn.push(document.querySelectorAll(".lane.you .turn .die").length);
    }).observe(document.getElementById("board"), { childList: true, subtree: true });
}"""
COLUMNS = ("action", "faces", "plan", "next_face", "advice")


def tab_to(page, control):
    for _ in range(3):
        if page.evaluate("document.activeElement.id") == control:
            return
        behind = page.evaluate(
            "id => document.activeElement.compareDocumentPosition(document.getElementById(id))",
            control,
        )
        page.keyboard.press("Shift+Tab" if behind & 2 else "Tab")
    raise AssertionError(f"Two presses of Tab do not reach #{control}.")


def move_by_keyboard(page):
    """Makes one move, waits until its dice are all in, and returns its action."""
    steps = page.get_attribute("#live", "data-steps")
    if page.locator(".number-form").count():
        box = page.get_attribute(".number-form input", "id")
        assert page.input_value(f"#{box}") == ""
        assert not page.locator(".planned").count()
        action = page.get_attribute(".number-form button", "id")
        tab_to(page, box)
        page.keyboard.type("2" if action == "commit" else "9")
    else:
        action = "hold" if int(page.inner_text("#stake")) >= 4 else "roll"
        tab_to(page, action)
    page.keyboard.press("Enter")
    expect(page.locator("#live")).not_to_have_attribute("data-steps", steps)
    page.wait_for_selector('#live[data-free="true"]:not([data-turn="theirs"])')
    return action


def exported(server, code, folder):
    export([server.recorded(code)], folder)
    return [row for row in read_rows(folder / "decisions.csv") if row["actor"] != "computer"]


TREATMENTS = {
    "plan": {"method": "plan", "advice": "chances", "computer_seconds": 0.1},
    "stated-plan": {"stated_plan": True, "advice": "best move", "advice_timing": "after"},
    "next-die": {"die": "1,0,3,3,5,8,10", "show_next_die": True, "advice": "chances"},
    "commit": {"method": "commit", "die": "1 0 3 3 5 8 10", "advice": "best move"},
}


@pytest.mark.parametrize("name", TREATMENTS)
def test_the_export_holds_what_the_page_showed(server, browser, tmp_path, name):
    settings = TREATMENTS[name]
    code, (url,) = server.create_session("two_players", 1, **ALONE | settings)
    subject = Subject(browser, url, PHONE)
    subject.onboard(server, code)
    subject.expect_page("Play")
    subject.page.evaluate(WATCH)
    shown = []

    def move(subject):
        page = subject.page
        before = page.evaluate(SHOWN)
        action = move_by_keyboard(page)
        after = page.evaluate(SHOWN)
        if "die" in settings:
            assert after["marks"] == [str(DIE[int(f) - 1] or "bust") for f in after["faces"]]
        if action == "plan" and "stated_plan" in settings:
            return
        if action == "plan":
            assert set(page.evaluate("diceDrawn.splice(0)")) >= set(range(len(after["faces"])))
        faces = {"hold": [], "roll": after["faces"][-1:]}.get(action, after["faces"])
        advice = (after if "advice_timing" in settings else before)["advice"]
        shown.append((action, " ".join(faces), after["plan"], after["next_face"], advice))
        if action != "roll" and [move[0] for move in shown].count(action) == 1:
            subject.check(f"race-{name}")

    play_until([subject], move)
    subject.finish()
    rows = exported(server, code, tmp_path)
    assert [tuple(row[column] for column in COLUMNS) for row in rows] == shown
    assert any(row["advice"] for row in rows)
    assert any(row["next_face"] for row in rows) == ("show_next_die" in settings)
    assert {row["plan"] for row in rows} == {"9" if "plan" in name else ""}


def test_only_the_hurried_forfeit_and_matched_tables_see_the_same_dice(server, browser, tmp_path):
    code, urls = server.create_session(
        "unhurried_vs_hurried", 2, **ALONE, common_dice=True, onboarding=False
    )
    seen = {}
    for url in urls:
        subject = Subject(browser, url, PHONE)
        page = subject.page
        subject.expect_page("Play")
        play_until([subject], None, done=lambda subject=subject: subject.turn == "yours")
        seconds = int(page.inner_text("#countdown").split()[-1])
        move_by_keyboard(page)
        faces = page.evaluate(SHOWN)["faces"]
        label = server.recorded(code).subjects[subject.code].treatment.label
        assert (seconds <= 4) == (label == "hurried")
        seen[label] = faces
        if label == "hurried":
            expect(page.locator(".lane.you")).to_contain_text("Out of time")
            subject.check("race-hurried")
    rows = exported(server, code, tmp_path)
    for label, faces in seen.items():
        assert [next(row["faces"] for row in rows if row["treatment"] == label)] == faces
    assert {row["treatment"] for row in rows if row["action"] == "forfeit"} == {"hurried"}
    assert seen["hurried"] == seen["unhurried"]


def test_a_small_phone_shows_three_lanes_and_tab_leads_to_roll(server, browser):
    code, (url,) = server.create_session(
        "three_players", 1, **ALONE | {"practice_games": 1, "goal": 500, "practice_goal": 500}
    )
    subject = Subject(browser, url, {"width": 360, "height": 560})
    subject.onboard(server, code)
    page = subject.page
    page.wait_for_selector('#live[data-free="true"]')
    page.press("#go-on", "Enter")
    page.wait_for_selector('#live[data-free="true"][data-turn="yours"]')
    assert page.evaluate("document.activeElement.tagName") != "BUTTON"
    page.keyboard.press("Tab")
    expect(page.locator("#roll")).to_be_focused()
    while page.locator(".lane:has(.die)").count() < 3:
        move_by_keyboard(page)
    for direction in ("ltr", "rtl"):
        page.evaluate("direction => document.dir = direction", direction)
        *_, lanes_end = subject.box(".lane:last-child")
        _, foot_starts, _, foot_ends = subject.box(".race-foot")
        assert page.evaluate("scrollY") == 0
        assert lanes_end <= foot_starts
        assert foot_ends <= 560
        subject.photograph(f"race-three-{direction}")
