"""Each board of the bidding games, played to its end in Chromium."""

from decimal import Decimal

from playwright.sync_api import expect

from analysis.pipeline import analyze_files
from lab.study.export import export
from tests.apps.bidding_pages import SHORT, await_turn, bid, click, history, leave, piles, seated
from tests.support.browser import DESKTOP, PHONE, Subject, play_until

FREE = '#live[data-free="true"]:not([data-turn="theirs"])'


def test_tic_tac_toe_from_consent_to_pay_and_analysis(server, browser, tmp_path):
    code, urls = server.create_session("tic_tac_toe", 2, **SHORT)
    subjects = [
        Subject(browser, url, size) for url, size in zip(urls, (PHONE, DESKTOP), strict=True)
    ]
    for subject in subjects:
        subject.onboard(server, code)
    crosses, noughts = seated(subjects)

    for text, complaint in (("101", "from 0 to 100"), ("", "from 0 to 100"), ("5*", "do not hold")):
        crosses.page.fill("#bid", text)
        crosses.page.keyboard.press("Enter")
        expect(crosses.page.locator("#bid-error")).to_contain_text(complaint)
    bid(crosses, "12")
    bid(noughts, "12*")
    click(noughts, "b2")
    expect(crosses.page.locator("#news")).to_have_text(
        "You bid 12 against 12★. Their ★ won the tie, and you were paid 12★. "
        "Other player played b2."
    )
    assert piles(crosses) == piles(noughts)[::-1] == ["112 chips ★", "88 chips"]

    # By keyboard alone: the focus goes to the bid, and then to the board.
    for keys in (["ArrowRight"], ["ArrowRight"] * 2, ["ArrowRight"] * 2):
        await_turn(crosses)
        expect(crosses.page.locator("#bid")).to_be_focused()
        crosses.page.keyboard.type("9\n")
        bid(noughts, "3")
        expect(crosses.page.locator(".frame")).to_be_focused()
        await_turn(crosses)
        for key in ["Enter", *keys, "Enter"]:
            crosses.page.keyboard.press(key)
        expect(crosses.page.locator("#prompt")).to_be_hidden()
        if len(keys) == 1:
            subjects[0].check("tic-tac-toe-phone")
            subjects[1].check("tic-tac-toe-desktop")

    expect(noughts.page.locator(".cell.winning")).to_have_count(3)
    assert history(noughts)[0] == "1 12★ 12 You tie: ★ added b2"
    assert leave([crosses, noughts]) == [Decimal("6.00"), Decimal("5.00")]
    export([server.recorded(code)], tmp_path)
    counted = analyze_files([tmp_path]).findings["bidding"].sample.log
    assert counted["bid"].dropna().tolist() == [12, 12, 9, 3, 9, 3, 9, 3]
    assert " ".join(counted["move"]).split() == ["b2", "a1", "b1", "c1"]


def test_chess_by_a_friends_link(server, browser):
    _, urls = server.create_session("chess_with_friend", 2, games=1)
    host = Subject(browser, urls[0])
    expect(host.page.locator("#invite")).to_be_visible()
    friend = Subject(browser, host.page.input_value("#invite"), PHONE)
    friend.submit("#welcome button")
    white, black = seated([host, friend])

    bid(white, "2")
    bid(black, "1")
    expect(white.page.locator(".frame")).to_be_focused()
    await_turn(white)
    for key in ["ArrowDown"] * 7 + ["ArrowRight", "Enter", "ArrowUp", "ArrowUp", "Space"]:
        white.page.keyboard.press(key)
    expect(black.page.locator("#news")).to_contain_text("Other player played b2–b4.")

    for move in ("b4 b5", "b5 b6", "b6 c7", "c7 d8", "d8 e8"):
        bid(white, "2")
        bid(black, "1")
        origin, target = move.split()
        click(white, origin)
        if origin == "b6":
            expect(white.page.locator(".capture")).to_have_count(2)
            host.check("chess-desktop")
            friend.check("chess-phone")
        click(white, target)
        if origin == "c7":
            white.check("chess-promotion")
            white.page.get_by_role("button", name="rook", exact=True).click()
            expect(black.page.get_by_role("button", name="d8, White rook")).to_be_attached()

    expect(white.page.locator("#status")).to_have_text("You won this game.")
    expect(black.page.locator("#status")).to_have_text("Other player won this game.")
    leave([white, black])


def test_hex_against_the_top_computer_on_a_phone(server, browser):
    code, urls = server.create_session("hex_against_computer", 1, computer="hard", size=4, **SHORT)
    subject = Subject(browser, urls[0], PHONE)
    subject.onboard(server, code)
    expect(subject.page.locator(".rival .name")).to_have_text("Computer")

    while subject.page.wait_for_selector(FREE).get_attribute("data-turn") == "yours":
        bid_nothing_or_move(subject)

    expect(subject.page.locator("#status")).to_have_text("Computer won this game.")
    assert subject.page.locator(".cell.winning").count() >= 4
    subject.check("hex-won")
    assert leave([subject]) == [Decimal("5.00")]


def test_hex_with_random_turns_after_practice(server, browser):
    code, urls = server.create_session(
        "hex_random_turns", 1, opponent="computer", size=2, games=1, computer_seconds=0
    )
    subject = Subject(browser, urls[0])
    subject.onboard(server, code)
    subject.expect_page("Practice")
    play_until([subject], bid_nothing_or_move, page="Practice")
    play_until([subject], bid_nothing_or_move)
    assert subject.finish()[0] == "completed"
    games = server.recorded(code).games.values()
    assert [(game.over, game.steps[0].move) for game in games] == [(True, "toss")] * 2


def bid_nothing_or_move(subject):
    if subject.page.is_visible("#bid"):
        bid(subject, "0")
    else:
        subject.page.locator('.cell[aria-disabled="false"]').first.click()
