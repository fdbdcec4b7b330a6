"""The bidding boards on small screens and under a finger, in Chromium."""

import time
from math import dist

from playwright.sync_api import expect

from tests.apps.bidding_pages import SHORT, await_turn, bid, click, history, seated
from tests.support.browser import Subject

SMALL, UPRIGHT, SIDEWAYS = (320, 568), (390, 720), (720, 390)


def pair(server, browser, config, **settings):
    _, urls = server.create_session(config, 2, onboarding=False, **SHORT, **settings)
    return seated([Subject(browser, url) for url in urls])


def resize(subject, size):
    subject.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    # The board follows the heading's new height a frame later.
    for _ in range(3):
        subject.page.evaluate("new Promise(requestAnimationFrame)")


def centre(subject, cell):
    left, top, right, bottom = subject.box(f'[data-cell="{cell}"] .face')
    return (left + right) / 2, (top + bottom) / 2


def touch(subject, *points):
    """One finger goes down on the first point, and is lifted at the last."""
    devtools = subject.context.new_cdp_session(subject.page)
    for number, (x, y) in enumerate(points):
        kind = "touchMove" if number else "touchStart"
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def assert_on_one_screen(subject, *selectors):
    """Each is whole on the screen, and clear of the others."""
    screen = subject.page.viewport_size
    boxes = {name: subject.box(name) for name in ("#status", ".frame > svg", "#news", *selectors)}
    while boxes:
        name, (left, top, right, bottom) = boxes.popitem()
        assert 0 <= left < right <= screen["width"], name
        assert 0 <= top < bottom <= screen["height"], name
        for other, (x0, y0, x1, y1) in boxes.items():
            assert min(right, x1) <= max(left, x0) or min(bottom, y1) <= max(top, y0), (name, other)


def win_auction(winner, loser):
    bid(winner, "1")
    bid(loser, "0")
    expect(winner.page.locator("#prompt")).to_be_visible()
    await_turn(winner)


def test_a_full_hex_board_shares_every_screen_with_the_auction(server, browser):
    crosses, noughts = pair(server, browser, "hex", turn_seconds=600)
    bid(crosses, "5")
    bid(noughts, "5")
    expect(crosses.page.locator("#news")).to_have_text(
        "You bid 5 against 5. They kept the ★ back, so you won the tie and paid 5."
    )
    resize(crosses, UPRIGHT)
    assert_on_one_screen(crosses, ".players", "#prompt")
    click(crosses, "k11")
    expect(noughts.page.locator("#news")).to_have_text(
        "You bid 5 against 5. You kept the ★ back, so you lost the tie and were paid 5. "
        "Other player played k11."
    )
    for size, smallest in ((SMALL, 18), (UPRIGHT, 24), (SIDEWAYS, 24), ((1200, 800), 40)):
        resize(noughts, size)
        assert_on_one_screen(noughts, ".players", "#bid", ".star-choice", "#send-bid")
        assert dist(centre(noughts, "f6"), centre(noughts, "g6")) >= smallest
        expect(noughts.page.locator(".cell.last .stone")).to_have_count(1)
    crosses.check("hex-phone")
    noughts.check("hex-desktop")


def test_no_stone_is_placed_by_a_double_tap_or_a_near_miss(server, browser):
    crosses, noughts = pair(server, browser, "hex")
    resize(crosses, SMALL)
    bid(noughts, "0")
    crosses.page.fill("#bid", "1")
    left, top, right, bottom = crosses.box("#send-bid")
    x, y = (left + right) / 2, (top + bottom) / 2
    cell_x, cell_y = centre(crosses, "f6")
    devtools, now = crosses.context.new_cdp_session(crosses.page), time.time()

    def tap(timestamp):
        """Stamped with its time, so that a busy machine cannot stretch the gap."""
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}
            devtools.send("Input.dispatchMouseEvent", event | {"timestamp": timestamp})

    tap(now)
    # The page jumps between the taps, as it does when a phone's keyboard closes.
    shift = f".frame {{ translate: {x - cell_x}px {y - cell_y}px; z-index: 1 }}"
    jump = crosses.page.add_style_tag(content=shift)
    crosses.page.wait_for_selector('[data-cell="f6"][aria-disabled="false"]')
    tap(now + 0.45)
    jump.evaluate("style => style.remove()")

    # These cells are under 24 pixels wide, so a finger's first tap only proposes a move.
    for cell in ("c3", "c4"):
        touch(crosses, centre(crosses, cell))
        expect(crosses.page.locator("#prompt")).to_contain_text(f"Tap {cell} again")
    touch(crosses, centre(crosses, "c4"))
    expect(noughts.page.locator("#news")).to_contain_text("played")
    assert history(noughts) == ["1 0 1 Other player c4"]


def test_chess_pieces_are_dragged_and_the_history_says_what_they_did(server, browser):
    white, black = pair(server, browser, "chess", chips=1000)
    resize(white, SMALL)
    resize(black, SMALL)
    assert_on_one_screen(black, ".you .pile", ".rival .pile", "#bid", ".star-choice", "#send-bid")
    assert black.box(".star-choice")[2] <= black.box("#send-bid")[0]
    assert white.box(".rival .star-chip")[2] <= white.box(".player.rival")[2] <= SMALL[0]

    win_auction(white, black)
    # A piece that is dropped where it cannot go stays where it was.
    for target in ("g4", "f3"):
        touch(white, centre(white, "g1"), centre(white, "g3"), centre(white, target))
    win_auction(white, black)
    white.page.drag_and_drop('[data-cell="g2"]', '[data-cell="g4"]')
    for mover, move in [
        *((white, move) for move in ("f1 h3", "e1 g1", "g4 g5")),
        (black, "h7 h5"),
        *((white, move) for move in ("g5 h6", "h6 g7", "g7 h8")),
    ]:
        win_auction(mover, black if mover is white else white)
        click(mover, *move.split())
    white.page.get_by_role("button", name="knight", exact=True).click()

    expect(black.page.locator("#news")).to_contain_text("g7×h8 (takes rook, becomes knight).")
    assert [row.split(maxsplit=3)[3] for row in history(white)] == [
        *("You g1–f3", "You g2–g4", "You f1–h3", "You e1–g1 castles", "You g4–g5"),
        *("Other player h7–h5", "You g5×h6 takes pawn", "You h6×g7 takes pawn"),
        "You g7×h8 takes rook, becomes knight",
    ]

    # Text from right to left turns the page round, but not the board.
    white.page.evaluate("document.dir = 'rtl'")
    assert white.box(".player.rival")[0] < white.box(".player.you")[0]
    assert centre(white, "a1")[0] < centre(white, "h1")[0]
    assert_on_one_screen(white, ".players", "#bid", "#send-bid")
    white.check("chess-right-to-left")
    assert not white.errors + black.errors
