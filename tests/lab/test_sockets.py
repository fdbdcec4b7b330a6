"""A subject's socket moves that subject's own game, once, and within limits."""

import asyncio
import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatusCode

from lab.live.limits import LARGEST_REQUEST, LONGEST_BURST, LONGEST_MESSAGE, MOST_TABS
from lab.simulated.server import client
from tests.support.sockets import Table, open_socket, receive


def at_table(test):
    def run(server):
        async def seated():
            async with Table(server) as table:
                await test(server, table)

        asyncio.run(seated())

    return run


async def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        await receive(socket, lambda message: False)
    return closed.value.code


@at_table
async def test_a_move_sent_twice_from_each_of_two_tabs_is_one_move(server, table):
    async with open_socket(server, table.paths[0]) as second_tab:
        for socket in (table.sockets[0], second_tab) * 2:
            await socket.send(json.dumps(table.roll))
        shown = await receive(second_tab, lambda m: m.get("game", {}).get("count"))
    async with open_socket(server, table.paths[0]) as reloaded:
        assert (await receive(reloaded))["game"]["steps"] == shown["game"]["steps"]
    assert [move["faces"] for move in table.stored_moves] == [shown["game"]["steps"][0]["faces"]]


@at_table
async def test_a_message_cannot_choose_its_seat_its_dice_or_its_game(server, table):
    for sender, changes in [
        (1, {"seat": 0}),
        (0, {"game": "group2-game1-table1"}),
        (0, {"game": ["x"]}),
        (0, {"count": 1}),
        (0, {"count": None}),
        (0, {"move": "hold"}),
        (0, {"move": "forfeit"}),
        (0, {"move": {"roll": 6}}),
        (0, {"type": "pause"}),
        (0, {"type": "ready", "games_begun": 1}),
    ]:
        await table.sockets[sender].send(json.dumps(table.roll | changes))
        assert await receive(table.sockets[sender]) == table.views[sender]
    assert table.stored_moves == []
    await table.sockets[0].send(json.dumps(table.roll | {"faces": [60]}))
    await receive(table.sockets[1])
    assert table.stored_moves[0]["faces"][0] <= 6


@at_table
async def test_no_page_or_view_holds_the_seed_or_the_rivals_code(server, table):
    everything = client().get(table.urls[0]).text + json.dumps(table.views[0])
    assert server.recorded(table.session.code).seed not in everything
    assert table.paths[1].rpartition("/")[2] not in everything


@at_table
async def test_a_bare_post_does_not_leave_the_game(server, table):
    for form in ({}, {"timeout_happened": "1"}):
        assert client().post(table.urls[0], form).url == table.urls[0]


@at_table
async def test_a_socket_needs_a_participant_of_that_session(server, table):
    other = server.create_session("two_players", 2, computer="random").code
    for path in (table.paths[0] + "x", table.paths[0].replace(table.session.code, other)):
        with pytest.raises(InvalidStatusCode):
            await open_socket(server, path)


@at_table
async def test_bad_messages_close_only_their_own_socket(server, table):
    for message, code in [("x" * (LONGEST_MESSAGE + 1), 1009), ("[" * 1000, 1008), (b"1", 1008)]:
        async with open_socket(server, table.paths[1]) as socket:
            await socket.send(message)
            assert await close_code(socket) == code
    await table.sockets[0].send(json.dumps(table.roll))
    assert (await receive(table.sockets[1], lambda m: m.get("game", {}).get("steps")))["game"]


@at_table
async def test_a_flood_is_cut_off(server, table):
    with pytest.raises(ConnectionClosed) as closed:
        for _ in range(100 * LONGEST_BURST):
            await table.sockets[1].send('{"type": "beat"}')
        await receive(table.sockets[1], lambda message: False)
    assert closed.value.code in (1006, 1008)


@at_table
async def test_a_quiet_page_is_asked_for_a_beat_on_a_socket_without_compression(server, table):
    socket = table.sockets[1]
    assert "permessage-deflate" in socket.request_headers["Sec-WebSocket-Extensions"]
    assert socket.extensions == []
    assert await receive(socket, lambda message: message["type"] == "beat") == {"type": "beat"}


@at_table
async def test_one_tab_too_many_closes_the_oldest(server, table):
    table.sockets += [await open_socket(server, table.paths[0]) for _ in range(MOST_TABS)]
    assert await close_code(table.sockets[0]) == 4000


def test_a_request_past_the_limit_is_refused(server):
    assert client().post(f"{server.url}/login", b"x" * (LARGEST_REQUEST + 1)).status_code == 413
