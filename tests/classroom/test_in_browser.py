"""A class of simulated students and two real pages in Chromium, with only `jrg serve`."""

import asyncio
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from os import environ

import pytest
from playwright.sync_api import expect

from lab.simulated.server import PrivateServer, client
from tests.admin.desk import Desk
from tests.classroom.students import play_all, simulated_students
from tests.support.browser import (
    DESKTOP,
    PHONE,
    Subject,
    assert_off_until_its_script_runs,
    play_until,
)
from tests.support.race import race_move
from tests.support.waiting import eventually

PROJECTOR = {"width": 1280, "height": 720}
NICKNAMES = ["=<img src=x>&{name}", "Zoë 🎲 " + "W" * 14]
# JRG_CLASS_SIZE=59 plays the preset as it is, with a full hall.
SIMULATED = int(environ.get("JRG_CLASS_SIZE", 7))
SHORTER = {} if "JRG_CLASS_SIZE" in environ else {"Goal": "20", "Games": "1"}


def look(viewer, name):
    for size, viewport in {"phone": PHONE, "desktop": DESKTOP, "projector": PROJECTOR}.items():
        viewer.page.set_viewport_size(viewport)
        viewer.photograph(f"class-{name}-{size}")
        assert viewer.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    viewer.check(f"class-{name}-projector")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollHeight <= innerHeight")


@pytest.fixture
def simulated_server(tmp_path):
    with PrivateServer(tmp_path / "study", {"JRG_SIMULATION_SEED": "1"}) as running:
        yield running


def test_a_class_reaches_the_projectors_results(simulated_server, browser):
    server = simulated_server
    teacher = Subject(browser, re.search(r"http://\S+/jrg/login/\S+", server.log.read_text())[0])
    teacher.page.locator("#design-race_teaching").get_by_text("New session").click()
    for label, value in (SHORTER | {"Turn seconds": "300", "Computer seconds": "0"}).items():
        teacher.page.get_by_label(label, exact=True).fill(value)
    teacher.submit("#create")
    code, monitor = teacher.page.url.rpartition("/")[2], teacher.page
    with monitor.expect_popup() as opened:
        monitor.get_by_text("Projector page").click()
    screen = teacher.page = opened.value
    screen.on("pageerror", lambda error: teacher.errors.append(error))
    expect(screen.locator("#only-here")).to_contain_text("jrg serve --lan")
    link = screen.inner_text("#link")
    assert_off_until_its_script_runs(screen, screen.locator("#show"))
    screen.click("#show")
    expect(screen.locator("#message")).to_have_text("No game has been finished yet.")

    students = [Subject(browser, link, PHONE) for _ in NICKNAMES]
    for student, nickname in zip(students, NICKNAMES, strict=True):
        if student is students[1]:
            student.page.fill("#nickname", NICKNAMES[0].upper())
            student.submit("#welcome button")
            expect(student.page.locator("#error")).to_contain_text("already")
            expect(student.page.locator("#nickname")).to_have_value(NICKNAMES[0].upper())
            look(student, "nickname")
            student.page.set_viewport_size(PHONE)
        student.page.fill("#nickname", nickname)
        student.submit("#welcome button")
        student.expect_page("Instructions")
    expect(screen.locator("#students bdi")).to_have_text(NICKNAMES)
    expect(monitor.locator("#subjects")).to_contain_text(NICKNAMES[0])

    def play_a_part():
        for student in students:
            student.expect_page("Instructions")
            assert not re.search(r"\$|paid|earn|study", student.page.inner_text("main"))
            student.submit()
            student.answer_quiz(server, code)
        for student in students:
            student.expect_page("Play")

    play_a_part()
    # An odd number, so one of them has no classmate to play.
    others = simulated_students(server, code, link, SIMULATED)
    look(teacher, "joining")
    assert fits_the_screen(screen)
    monitor.once("dialog", lambda dialog: dialog.accept())
    monitor.click("#door")
    with ThreadPoolExecutor() as pool:
        playing = pool.submit(asyncio.run, play_all(server, code, others))
        play_until(students, race_move, done=lambda: all(s.is_at("Instructions") for s in students))
        teacher.photograph("class-playing-projector")
        play_a_part()
        play_until(students, race_move)
        playing.result()
    size = SIMULATED + 2
    expect(screen.locator("#count")).to_have_text(f"Joined: {size} · Playing: 0 · Finished: {size}")

    for student, nickname in zip(students, NICKNAMES, strict=True):
        assert student.finish() == ("completed", None)
        expect(student.page.locator("#review h2").first).to_contain_text(nickname)
        expect(student.page.locator("#review table")).to_have_count(2)
        expect(student.page.locator("#costliest li").first).to_contain_text("winning fell")
    look(students[0], "review")

    assert screen.locator("#slide").is_hidden()
    screen.click("#show")
    titles = ["against the equilibrium", "free roll against commit", "commonest rules", "who won"]
    for number, title in enumerate(titles, 1):
        expect(screen.locator("#slide h1")).to_contain_text(title, timeout=240_000)
        expect(screen.locator("#slide")).to_contain_text("Simulated students")
        if number == 3 and SHORTER:
            expect(screen.locator("#slide")).to_contain_text("too little play")
        else:
            expect(screen.locator("#slide td").first).to_contain_text(re.compile(r"\d"))
        look(teacher, f"slide-{number}")
        assert fits_the_screen(screen)
        screen.keyboard.press("PageDown")
    expect(screen.locator("#slide h2")).to_have_text(["By the quality of choices", "By wins"])
    expect(screen.locator(".ranking").last).to_contain_text(f" of {2 if SHORTER else 6}")
    assert 0 < screen.locator(".ranking").first.locator("tbody tr").count() < size
    screen.reload()
    expect(screen.locator("#slide h2")).to_have_text(["By the quality of choices", "By wins"])
    # As many rows as are ever shown, each with the longest name that a student can have.
    screen.evaluate(
        """async name => {
            const { fitNames } = await import("/static/classroom/slides.js");
            for (const body of document.querySelectorAll(".ranking tbody")) {
                body.querySelector("td:nth-child(2) bdi").textContent = name;
                const copy = () => body.rows[0].cloneNode(true);
                body.replaceChildren(...Array.from({ length: 10 }, copy));
            }
            fitNames(document.getElementById("slide"));
        }""",
        "W" * 20 + " (against the computer)",
    )
    teacher.photograph("class-long-names")
    assert fits_the_screen(screen)
    tenth = screen.locator(".ranking tr:nth-child(10)").first.bounding_box()
    assert tenth["y"] + tenth["height"] <= teacher.box("footer")[1]
    assert not screen.locator("#slide img").count() and not teacher.errors

    _, files = Desk(server).make("export", session=code)
    with zipfile.ZipFile(BytesIO(*files.values())) as export:
        assert not any(b"<img" in export.read(name) for name in export.namelist())
    assert "<img src=x" not in server.admin().get(f"{server.url}/SessionPayments/{code}").text


def test_a_student_gets_back_in_from_another_browser_and_after_missed_turns(server, browser):
    settings = {"goal": 60, "onboarding": False, "turn_seconds": 3, "opponent": "computer"}
    code, _ = server.create_session("race_teaching", 4, computer="random", **settings)
    link = f"{server.url}/enter/{server.recorded(code).entry}"

    def join():
        student = Subject(browser, link, PHONE)
        student.page.fill("#nickname", "Ann")
        student.submit("#welcome button")
        return student

    first = join()
    first.expect_page("Play")
    seat = first.code
    first.context.close()
    # Following the redirect would open the seat's page, and so keep the next browser out.
    eventually(lambda: client().post(link, {"nickname": "Ann"}, allow_redirects=False).is_redirect)
    second = join()
    assert second.code == seat
    second.expect_page("Earnings")
    second.check("class-rejoin")
    second.submit("#rejoin")
    second.submit("#welcome button")
    second.expect_page("Play")
    assert second.code != seat


def test_a_student_who_waits_between_parts_sees_the_limit(server, browser):
    settings = {"goal": 5, "games": 1, "turn_seconds": 300}
    code, urls = server.create_session("race_teaching", 2, **settings)
    students = [Subject(browser, url, PHONE) for url in urls]
    for group in (students, students[:1]):
        for student in group:
            student.expect_page("Instructions")
            student.submit()
            student.answer_quiz(server, code)
        if group is students:
            play_until(students, race_move, lambda: all(s.is_at("Instructions") for s in students))
    expect(students[0].page.locator("#cap")).to_contain_text("3:00")
    students[0].check("class-waiting-between-parts")
