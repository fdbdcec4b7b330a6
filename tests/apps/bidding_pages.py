"""What a subject does on a bidding game's page."""

from playwright.sync_api import expect

from tests.support.browser import play_until

SHORT = {"games": 1, "practice_games": 0, "computer_seconds": 0}


def await_turn(subject):
    expect(subject.page.locator('#live[data-free="true"][data-turn="yours"]')).to_be_attached()


def bid(subject, text):
    await_turn(subject)
    expect(subject.page.locator("#bid")).to_be_visible()
    subject.page.fill("#bid", text.rstrip("*"))
    if text.endswith("*"):
        subject.page.check("#add-star")
    subject.page.click("#send-bid")


def click(subject, *cells):
    for cell in cells:
        subject.page.click(f'[data-cell="{cell}"][aria-disabled="false"]')


def seated(subjects):
    """Starts their game, and returns them by seat. The second seat starts with the star."""
    for subject in subjects:
        subject.go_on()
    for subject in subjects:
        await_turn(subject)
    return sorted(subjects, key=lambda subject: subject.page.locator(".you .star-chip").count())


def piles(subject):
    return [" ".join(text.split()) for text in subject.page.locator(".pile").all_inner_texts()]


def history(subject):
    """Its rows as text, from the first turn."""
    # In one step, since each message from the server draws the rows anew.
    rows = subject.page.evaluate(
        "[...document.querySelectorAll('#history tbody tr')].map(row => row.innerText)"
    )
    return [" ".join(row.split()) for row in reversed(rows)]


def leave(subjects):
    play_until(subjects, move=None)
    return [subject.finish()[1] for subject in subjects]
