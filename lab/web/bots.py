"""For `otree test`: bots cannot open sockets, so they play the live match in the process."""

from collections.abc import Iterator
from random import Random
from typing import Any

from otree.api import Bot, Submission

from lab.live import admission, lobby, match, price_list
from lab.live.session import LiveSession
from lab.quiz import right_answers
from lab.record.subject import Stage, Subject
from lab.web.otree_internals import is_on
from lab.web.pages import visiting
from lab.web.part_pages import LivePage

_LONGEST_PLAY = 100_000


def game_bot(page: type[LivePage]) -> type[Any]:
    """The PlayerBot of a game app."""

    class PlayerBot(Bot):
        def play_round(self) -> Iterator[Any]:
            # An earlier bot may have played this one's games, so the page decides, not the stage.
            if is_on(self.participant, page):
                play_on(self.player)
                yield Submission(page, check_html=False)

    return PlayerBot


def play_on(player: Any) -> None:
    """Plays for everyone who is at the bot's stage, until the bot is past it."""
    with visiting(player) as (live, bot):
        practising = bot.stage == Stage.PRACTICE and bot.part == 1
        chance = Random(bot.code)
        for _ in range(_LONGEST_PLAY):
            if not _is_playing(bot, practising):
                return
            peers = [bot] if practising else live.state.subjects.values()
            for subject in [peer for peer in peers if _is_playing(peer, practising)]:
                _act(live, subject, chance)
            # Bots need no pause to follow a computer's dice.
            live.clock.now += live.design.computer_seconds
            lobby.tick(live)
            match.tick(live)
            live.computers.wait()
        raise AssertionError("The bots' games did not end.")


def _is_playing(subject: Subject, practising: bool) -> bool:
    if practising:
        return subject.stage == Stage.PRACTICE
    waiting = subject.stage in (Stage.QUESTIONS, Stage.LOBBY)
    return waiting or (bool(subject.group) and subject.stage != Stage.ENDED)


def _act(live: LiveSession, subject: Subject, chance: Random) -> None:
    live.hear(subject)
    game = subject.game
    if subject.stage == Stage.QUIZ:
        answers = right_answers(live.state.texts_for(subject)["quiz"])
        admission.answer_quiz(live, subject, answers | {"tries": "0"})
    elif subject.stage == Stage.QUESTIONS:
        admission.answer_survey(live, subject, {q.name: q.example for q in live.design.survey})
    elif subject.stage == Stage.CHOICE:
        rows = {f"row_{row}": "0" for row in range(len(subject.treatment.prices))}
        price_list.answer(live, subject, rows | {"read": "1"})
    elif subject.between_games:
        match.ready(live, subject, subject.games_begun)
    elif game and (seat := game.seats.index(subject.code)) in game.awaited:
        seen = game.rules.seen_by(game.state, seat)
        move = game.settings.computer("random")(seen, seat, chance)
        match.move(live, subject, game.id, game.moves_by_seat[seat], move)
