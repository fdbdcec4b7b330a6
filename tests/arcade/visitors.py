"""A private `jrg play`, and its visitors in Chromium."""

from playwright.sync_api import expect

from tests.support.browser import DESKTOP, Subject
from tests.support.server import SeededServer


def play_server(folder):
    return SeededServer(folder, command="play")


def visit(browser, server, game, choice, viewport=DESKTOP):
    """From the front page to a seat."""
    visitor = Subject(browser, server.url, viewport)
    visitor.page.get_by_role("link", name=game, exact=True).click()
    visitor.page.get_by_role("button", name=choice).click()
    expect(visitor.page.locator("#live[data-stage]")).to_be_attached()
    return visitor


def join(browser, link, viewport=DESKTOP):
    friend = Subject(browser, link, viewport)
    friend.page.click("#join")
    return friend


def resign(visitor):
    visitor.page.click("#resign")
    visitor.page.click('#really-resign[aria-disabled="false"]')
