"""The limits of a public address, with time that the test moves."""

import gc
import weakref
from pathlib import Path

import pytest

from design.games import games, registry
from lab.arcade import limits
from lab.arcade.menu import ALONE, FRIEND, pastimes, pastimes_of
from lab.arcade.pages import network_of
from lab.arcade.tables import NoRoom, Tables
from lab.live import match
from lab.live.computers import Computers
from lab.record.subject import Stage
from solver.errors import InputError


class Arcade(Tables):
    def __init__(self):
        self.seconds = 0
        self.menu = pastimes()
        super().__init__(lambda: self.seconds)

    def sit(self, game="pig", opponent=FRIEND, address="home"):
        return self.open(self.menu[game], opponent, address)

    def wait(self, seconds, present=()):
        """`present` are the tables whose pages are open."""
        for _ in range(seconds):
            self.seconds += 1
            for table in present:
                for person in table.live.state.subjects.values():
                    table.live.hear(person)
            self.tick()


@pytest.fixture
def arcade(monkeypatch):
    monkeypatch.setattr(Computers, "prepare", lambda *_: None)
    monkeypatch.setattr(Computers, "move", lambda *_: None)
    monkeypatch.setattr(limits, "TABLES", limits.Quota(3, 2))
    monkeypatch.setattr(limits, "THINKING_TABLES", limits.Quota(2, 1))
    return Arcade()


def test_tables_in_use_are_never_given_away(arcade):
    busy = [arcade.sit(), arcade.sit(opponent="easy")]
    with pytest.raises(NoRoom, match=r"^own_tables"):
        arcade.sit()
    busy.append(arcade.sit(address="away"))
    arcade.wait(limits.EMPTY_FOR_FRIENDS + 1, present=busy)
    with pytest.raises(NoRoom, match=r"^tables"):
        arcade.sit(address="elsewhere")
    assert list(arcade.open_tables.values()) == busy


def test_a_left_game_makes_room_before_an_invitation_does(arcade):
    invitation, left = arcade.sit(), arcade.sit(opponent="easy")
    arcade.wait(limits.EMPTY_FOR_ONE + 1)
    arcade.sit()
    assert arcade.seat(left.host.code) is None
    assert arcade.invited_to(invitation.invitation) is invitation


def test_computers_that_think_have_a_smaller_quota(arcade):
    arcade.sit("hex", "hard")
    with pytest.raises(NoRoom, match=r"^own_thinkers"):
        arcade.sit("chess", "hard")
    arcade.sit("chess", "hard", "away")
    with pytest.raises(NoRoom, match=r"^thinkers"):
        arcade.sit("hex", "hard", "elsewhere")
    assert arcade.sit("hex", FRIEND, "elsewhere").invitation


def test_an_old_game_leaves_nothing_behind(arcade):
    table, invitation = arcade.sit(opponent="easy"), arcade.sit()
    arcade.wait(2, present=[table])
    game, table = weakref.ref(table.host.game), None
    arcade.wait(limits.KEPT_FOR_ONE + 1)
    gc.collect()
    assert game() is None
    assert list(arcade.open_tables.values()) == [invitation]
    assert list(arcade.hall.register.places) == [invitation.host.code]


def test_a_game_without_end_is_cleared(arcade, monkeypatch):
    monkeypatch.setattr(limits, "MOVES_AT_A_TABLE", 1)
    table = arcade.sit("hex")
    people = [table.host, table.join()]
    arcade.wait(2, present=[table])
    for person in people:
        assert arcade.open_tables
        seat = person.game.seats.index(person.code)
        match.move(table.live, person, person.game.id, 0, person.game.legal_moves(seat)[0])
        arcade.wait(1, present=[table])
    assert not arcade.open_tables


def test_a_visitor_is_told_of_a_computer_that_takes_long(arcade):
    table = arcade.sit("hex", "hard")
    arcade.wait(2, present=[table])
    assert not table.view(table.host)["slow"]
    arcade.wait(10, present=[table])
    assert table.view(table.host)["slow"]


def test_a_fault_at_one_table_leaves_the_others_playing(arcade):
    broken, sound = arcade.sit(), arcade.sit(opponent="easy")
    broken.tick = lambda: 1 / 0
    arcade.wait(2, present=[sound])
    assert list(arcade.open_tables.values()) == [sound]
    assert sound.host.game


def test_friends_change_sides_until_their_table_has_had_its_games(arcade):
    table = arcade.sit()
    people = [table.host, table.join()]
    assert table.join() is None
    arcade.wait(2, present=[table])
    seats = []
    for number in range(1, limits.GAMES_AT_A_TABLE + 1):
        seats.append(table.host.game.seats.index(table.host.code))
        match.resign(table.live, table.host, table.host.game.id)
        for person in people:
            match.ready(table.live, person, number)
    assert seats[:4] in ([0, 1, 0, 1], [1, 0, 1, 0])
    assert table.view(people[1])["tally"]["won"] == limits.GAMES_AT_A_TABLE
    assert {person.stage for person in people} == {Stage.ENDED}


def test_one_home_is_one_address():
    assert network_of("2001:db8::1") == network_of("2001:db8::2:3") != network_of("2001:db8:1::1")
    assert network_of("::ffff:192.0.2.1") == network_of("192.0.2.1") != network_of("192.0.2.2")


def test_a_game_that_offers_nothing_is_played_with_its_defaults(monkeypatch):
    balloon = games(Path(__file__).parents[2] / "examples")["balloon"]
    installed = [*registry.installed_packages(), balloon.package]
    monkeypatch.setattr(registry, "installed_packages", lambda: installed)
    pastime = pastimes()["balloon"]
    assert (pastime.title, list(pastime.designs)) == ("Balloon", [ALONE])
    assert "5 balloons" in pastime.rules


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pig = 1", "must be a table"),
        ("[pig]", "title is missing"),
        ("[pig]\ntitel = 'Pig'", "titel"),
        ("[pig]\ntitle = 'Pig'\nlevels = { hard = 'perfect' }", "perfect"),
    ],
)
def test_a_slip_in_a_games_offer_is_named(text, cause, tmp_path, monkeypatch):
    race = games()["race"]
    (tmp_path / "play.toml").write_text(text)
    monkeypatch.setattr(type(race), "folder", tmp_path)
    with pytest.raises(InputError, match=rf"play\.toml.*{cause}"):
        list(pastimes_of(race))
