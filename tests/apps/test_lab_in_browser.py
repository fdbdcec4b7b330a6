"""A lab session as docs/lab.md describes it, with the experimenter in a browser too."""

import re
from decimal import Decimal

from playwright.sync_api import expect

from tests.support.browser import PHONE, Subject, log_in, play_until
from tests.support.commands import jrg_json
from tests.support.race import race_move


def test_three_of_four_come_and_are_paid_by_seat(own_server, browser, capsys):
    server = own_server
    admin = log_in(browser, server)
    desk = admin.page
    desk.goto(f"{server.url}/jrg/seats/lab")
    links = desk.locator("a").all_inner_texts()
    assert len(links) == 24
    people = [Subject(browser, link, PHONE) for link in links[:3]]
    people[0].check("room-welcome")
    for person in people:
        person.submit("#welcome button")
    people[0].check("room-wait")

    desk.goto(f"{server.url}/room_without_session/lab")
    desk.select_option("[name=session_config]", "two_players")
    desk.fill("[name=num_participants]", "4")
    desk.get_by_text("Configure session").locator("visible=true").click()
    for name, value in {"goal": "20", "games": "2", "practice_goal": "6"}.items():
        desk.fill(f'[name="two_players.{name}"]', value)
    desk.click("#btn-create-session")
    desk.wait_for_url(re.compile("/(room_with_session|Session\\w+)/"))
    code = server.store().of_kind("created")[0].session
    desk.goto(f"{server.url}/AdminReport/{code}")

    first = people[0]
    first.expect_page("Consent")
    first.check("consent")
    first.consent()
    first.check("instructions")
    first.submit()
    first.answer_quiz(server, code, wrong=True)
    expect(first.page.locator(".explanation")).to_have_count(4)
    first.check("quiz")
    first.answer_quiz(server, code)
    first.check("practice")
    people[1].onboard(server, code)
    play_until(people[:2], race_move, page="Practice")
    play_until(people[:2], race_move, done=lambda: any(p.turn == "yours" for p in people[:2]))
    people[2].onboard(server, code)
    play_until(people[2:], race_move, page="Practice")
    expect(people[2].page.locator("#waited")).to_contain_text("You have waited")
    people[2].check("lobby")

    expect(desk.locator("#summary")).to_contain_text("3 of 4 came · 1 in the lobby · 2 playing")
    expect(desk.locator("#games tr")).to_contain_text(re.compile("0[12], 0[12]"))
    admin.photograph("monitor")
    desk.click("#pause")
    for person in people[:2]:
        expect(person.page.locator("#trouble")).to_contain_text("paused")
        assert person.turn is None
    desk.click("#pause")
    desk.once("dialog", lambda dialog: dialog.accept())
    desk.click("#door")
    assert people[2].finish() == ("no_partner", 5)

    play_until(people[:2], race_move)
    first.check("survey")
    first.page.fill("[name=age]", "30")
    ends = [person.finish() for person in people[:2]]
    first.check("earnings")
    assert [outcome for outcome, _ in ends] == ["completed"] * 2
    assert sum(total for _, total in ends) == 12
    expect(desk.locator("#summary")).to_contain_text("cost so far $17.00")
    assert not admin.errors

    sheet = jrg_json(capsys, "pay", "--study", server.study)["payments"]
    assert [(row["label"], Decimal(row["amount"])) for row in sheet] == [
        ("01", ends[0][1]),
        ("02", ends[1][1]),
        ("03", 5),
    ]
    again = Subject(browser, links[0])
    again.submit("#welcome button")
    expect(again.page.locator("main")).to_contain_text("This seat's session is over")
    assert "$" not in again.page.inner_text("main")
    again.check("seat-used")


def test_the_experimenter_replaces_someone_who_walked_out(server, browser):
    code, urls = server.create_session("commit", 2, onboarding=False, goal=15, games=2)
    stayer, leaver = (Subject(browser, url) for url in urls)
    expect(leaver.page.locator("#go-on")).to_be_visible()
    left = leaver.code
    leaver.context.close()
    desk = log_in(browser, server).page
    desk.goto(f"{server.url}/AdminReport/{code}")
    row = desk.locator("#subjects tr", has_text=left)
    expect(row).to_contain_text("disconnected")
    desk.once("dialog", lambda dialog: dialog.accept())
    row.get_by_text("Replace with a computer").click()
    play_until([stayer], race_move)
    assert stayer.finish()[0] == "completed"
    assert Subject(browser, urls[1]).finish() == ("replaced", 5)


def test_the_keyboard_plays_and_a_double_click_is_one_move(server, browser):
    code, (url,) = server.create_session(
        "against_computer", 1, onboarding=False, games=1, computer_seconds=0
    )
    subject = Subject(browser, url)

    def moves_after(action):
        play_until([subject], lambda _: None, done=lambda: subject.turn == "yours")
        action()
        play_until([subject], lambda _: None, done=lambda: subject.turn == "yours")
        (game,) = server.recorded(code).games.values()
        return sum(step.actor == "human" for step in game.steps)

    assert moves_after(lambda: subject.page.dblclick("#roll", delay=40)) == 1
    assert moves_after(lambda: subject.page.keyboard.press("Enter")) == 2
    assert moves_after(subject.page.reload) == 2
    expect(subject.page.locator(".lane:not(.you) .name")).to_have_text("Computer")
