"""Visitors of `jrg play`, in Chromium."""

import re

from playwright.sync_api import expect

from lab.simulated.server import client
from tests.apps.bidding_pages import await_turn, bid, click
from tests.arcade.visitors import resign, visit
from tests.support.browser import PHONE, Subject

GAME = "Bidding tic-tac-toe"


def test_a_visitor_finishes_a_game_against_the_hard_computer(arcade_server, browser):
    reader = Subject(browser, arcade_server.url, PHONE)
    reader.check("play-front")
    reader.page.get_by_role("link", name=GAME).click()
    reader.check("play-choose")

    visitor = visit(browser, arcade_server, GAME, "Hard")
    page = visitor.page
    while True:
        page.wait_for_selector('[data-free="true"]:is([data-turn="yours"], [data-turn="between"])')
        if visitor.turn == "between" and page.is_visible("#go-on"):
            break
        if page.is_visible("#bid"):
            bid(visitor, "0")
        elif visitor.turn == "yours":
            page.locator('[data-cell][aria-disabled="false"]').first.click()
    expect(page.locator("#status")).to_have_text("Computer (hard) won.")
    visitor.check("play-lost")
    visitor.go_on()
    expect(page.locator("#title")).to_have_text(f"{GAME} · game 2")
    resign(visitor)
    expect(page.locator("#status")).to_have_text("You resigned.")
    expect(page.locator("#tally")).to_have_text("Won 0 · lost 2 · tied 0")
    assert not visitor.errors


def test_friends_play_by_a_link_that_a_preview_and_its_sender_opened_first(arcade_server, browser):
    host = visit(browser, arcade_server, GAME, "Get a link")
    host.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(host.page.locator("#reach")).to_contain_text("only on this computer")
    host.page.click("#copy")
    expect(host.page.locator("#copied")).to_have_text("Copied.")
    link, own_seat = host.page.evaluate("navigator.clipboard.readText()"), host.page.url
    host.check("play-invitation")

    preview = client().get(link)
    assert GAME in preview.text
    assert "/seat/" not in preview.text
    host.page.goto(link)
    assert host.page.url == own_seat
    expect(host.page.locator("#status")).to_have_text("Waiting for your friend")

    friend = Subject(browser, link, PHONE)
    friend.check("play-invited")
    friend.page.click("#join")
    bid(friend, "1")
    expect(host.page.locator("#invitation")).to_be_hidden()
    expect(friend.page.locator("#live")).to_contain_text("Your sealed bid: 1")

    stranger = Subject(browser, link)
    assert not stranger.page.locator("#join, #live").count()
    stranger.check("play-invitation-used")
    way_back = friend.page.input_value("#way-back")
    assert way_back == friend.page.url and host.page.input_value("#way-back") == own_seat
    friend.context.close()
    expect(host.page.locator("#friend")).to_contain_text("has left")
    host.check("play-friend-away")
    friend = Subject(browser, way_back, PHONE)
    expect(friend.page.locator("#live")).to_contain_text("Your sealed bid: 1")
    expect(host.page.locator("#friend")).to_be_hidden()

    for cell in ("a1", "b1", "c1"):
        if cell != "a1":
            bid(friend, "1")
        bid(host, "2")
        await_turn(host)
        click(host, cell)
    expect(host.page.locator("#status")).to_have_text("You won.")
    expect(friend.page.locator("#status")).to_have_text("Your friend won.")

    friend.go_on()
    expect(host.page.locator("#friend")).to_have_text("Your friend asks for a rematch.")
    host.go_on()
    expect(friend.page.locator("#title")).to_contain_text("game 2")
    friend.page.click("#resign")
    friend.check("play-resigning")
    friend.page.get_by_role("button", name="Play on").click()
    resign(host)
    expect(friend.page.locator("#status")).to_have_text("Your friend resigned. You won.")
    expect(friend.page.locator("#tally")).to_have_text("Won 1 · lost 1 · tied 0")
    assert not host.errors + friend.errors


def test_every_board_loads_and_can_be_resigned(arcade_server, browser):
    visitor = Subject(browser, arcade_server.url, PHONE)
    page = visitor.page
    for title in page.locator(".pastimes a").all_inner_texts():
        page.get_by_role("link", name=title, exact=True).click()
        page.get_by_role("button", name="Easy").click()
        resign(visitor)
        expect(page.locator("#status")).to_have_text("You resigned.")
        expect(page.locator("#board")).to_contain_text("Computer (easy)")
        visitor.photograph("play-" + re.sub(r"\W+", "-", title))
        page.get_by_role("link", name="All games").click()
    assert not visitor.errors


def test_games_left_behind_in_one_tab_do_not_count_against_the_next(arcade_server, browser):
    page = Subject(browser, arcade_server.url).page
    for _ in range(12):
        page.get_by_role("link", name=GAME, exact=True).click()
        page.get_by_role("button", name="Easy").click()
        page.get_by_role("link", name="All games").click()
        assert "Too many" not in page.inner_text("main")


def test_the_warning_follows_the_address(arcade_server, browser):
    page = Subject(browser, arcade_server.url).page
    reach = {
        "only_this_computer": ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"],
        "only_this_network": ["192.168.1.4", "10.0.0.7", "172.20.1.1", "laptop", "laptop.local"],
        None: ["games.example.org", "172.32.0.1", "10.example.org", "[2001:db8::1]"],
    }
    asking = "async hosts => hosts.map((await import('/static/arcade/invitation.js')).reachOf)"
    for warning, hosts in reach.items():
        assert page.evaluate(asking, hosts) == [warning] * len(hosts)
