"""Until both bids are in, all that a rival is given is the same whatever was bid."""

import os
from contextlib import closing
from random import Random
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from design.games import Step
from jrg.games.bidding.settings import BiddingSettings
from lab.live.computers import Computers
from lab.record.game import Game
from tests.apps.bidding_pages import SHORT, bid, piles, seated
from tests.support.browser import Subject


class Table:
    """Two subjects, and a record of the pages and messages that reach the watcher's browser."""

    def __init__(self, server, browser):
        self.code, urls = server.create_session("tic_tac_toe", 2, onboarding=False, **SHORT)
        self.watcher, self.bidder = seated([Subject(browser, url) for url in urls])
        self._frames, self._requests = [], []
        page = self.watcher.page
        page.on("websocket", lambda socket: socket.on("framereceived", self._hear))
        page.on("requestfinished", lambda request: self._requests.append(request))
        # Only a socket that opens from now on is overheard.
        page.reload()
        expect(page.locator("#bid")).to_be_visible()
        self.received()

    def _hear(self, frame):
        self._frames.append(frame)

    def received(self):
        """What has come since the last call, without the codes that tell tables apart."""
        responses = [r.response() for r in self._requests if "/static/" not in r.url]
        bodies = [response.text() for response in responses if response.ok]
        texts = {*self._frames, *bodies} - {'{"type":"beat"}'}
        self._frames, self._requests = [], []
        return {text.replace(self.code, "").replace(self.watcher.code, "") for text in texts}


def test_a_bid_stays_sealed_and_stored_through_reloads_and_a_crash(own_server, browser):
    tables = {"0": Table(own_server, browser), "73*": Table(own_server, browser)}

    def check_that_nothing_leaked():
        for amount, table in tables.items():
            sealed = f"Your sealed bid: {amount.replace('*', '★')}"
            expect(table.bidder.page.locator("#sealed")).to_have_text(sealed)
            expect(table.watcher.page.locator(".has-bid")).to_be_visible()
        low, high = (table.received() for table in tables.values())
        assert low == high and any('"rival_has_bid":true' in text for text in low)

    def reload():
        for table in tables.values():
            table.watcher.page.reload()
            table.bidder.page.reload()

    for amount, table in tables.items():
        bid(table.bidder, amount)
    check_that_nothing_leaked()
    reload()
    check_that_nothing_leaked()
    own_server.kill()
    own_server.start()
    reload()
    check_that_nothing_leaked()

    table = tables["73*"]
    bid(table.watcher, "73")
    expect(table.watcher.page.locator("#news")).to_contain_text("You bid 73 against 73★.")
    assert piles(table.watcher) == ["173 chips ★", "27 chips"]
    assert any("73*" in text for text in table.received())


class Telltale(BiddingSettings):
    """Its computer's move is all that the computer was given, and the process that it ran in."""

    def computer(self, strategy):
        return lambda state, seat, chance: (repr((state, seat, chance.getstate())), os.getpid())


@pytest.mark.parametrize("strategy", ["random", "hard"])
def test_a_computer_is_not_told_the_bid_and_thinks_outside_the_server(strategy):
    def told(computers, move):
        game = Game("game", 1, False, SimpleNamespace(game=Telltale()), (None, "person"))
        after = game.rules.apply(game.state, 1, move)
        game.add(Step(1, move, (), "human", 0, None, game.state, after))
        while (answer := computers.move(game, 0, strategy, Random(0))) is None:
            computers.wait()
        return answer

    with closing(Computers()) as computers:
        (low, process), (high, _) = told(computers, "bid 0"), told(computers, "bid 73*")
    assert low == high and "piles=(100, 100)" in low
    assert (process == os.getpid()) == (strategy == "random")
