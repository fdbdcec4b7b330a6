"""How a game's result is shown once somebody has given up, or has been replaced."""

from lab.live import match
from lab.record.session import Session
from tests.lab.crowd import Crowd


def pair(**settings):
    crowd = Crowd(2, games=2, **settings)
    crowd.queue()
    crowd.queue()
    crowd.play_moves(1)
    return crowd


def test_a_winner_who_is_replaced_afterwards_still_won_as_a_person():
    crowd = pair()
    crowd.play(until=lambda: crowd.game.over)
    seat = crowd.game.winners[0]
    winner, loser = sorted(crowd.people, key=lambda person: person.code != crowd.game.seats[seat])
    match.replace(crowd.live, winner, "removed")
    shown = crowd.view(loser)["game"]
    assert (shown["seats"][seat], shown["someone_left"]) == ("person", True)
    match.ready(crowd.live, loser, 1)
    assert sorted(crowd.view(loser)["game"]["seats"]) == ["stand_in", "you"]


def test_a_resigned_game_is_lost_takes_no_move_and_replays():
    crowd = pair()
    (mover,) = crowd.awaited
    game, move = crowd.game, crowd.message(mover)
    match.resign(crowd.live, mover, "another game")
    assert not game.over
    for person in (mover, *crowd.people):
        match.resign(crowd.live, person, game.id)
    assert not crowd.send(mover, *move)
    shown = crowd.view(mover)["game"]
    assert (shown["over"], shown["legal"], shown["winners"]) == (True, [], [1 - shown["seat"]])
    crowd.hall.save()
    assert Session.replay(crowd.store.events("session")).games[game.id].winners == game.winners
