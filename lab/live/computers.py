"""Computer players, kept from delaying anyone: solving and thinking happen off the event loop."""

import multiprocessing
import os
import signal
import threading
from concurrent import futures
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import lru_cache
from random import Random
from typing import Any

import psutil

from design.games import GameSettings
from lab.record.game import Game
from solver.rules import Player, faces_of

_THINKERS = min(8, max(2, os.cpu_count() or 1))


class Computers:
    def __init__(self) -> None:
        self._solver = ThreadPoolExecutor(1, "jrg-solver")
        self._players: dict[tuple[GameSettings, str], Future[Player[Any]]] = {}
        self._pool: ProcessPoolExecutor | None = None
        self._thoughts: dict[tuple[Game, int], Future[str]] = {}

    def prepare(self, settings: GameSettings, strategy: str) -> Future[Any]:
        """Starts whatever solving and compiling this player needs."""
        key = (settings, strategy)
        if key not in self._players and settings.thinks(strategy):
            # One job for each thinker, so that none starts cold in the middle of a game.
            jobs = [self._thinkers().submit(_warm_up, *key) for _ in range(_THINKERS)]
            self._players[key] = jobs[0]
        elif key not in self._players:
            self._players[key] = self._solver.submit(_rehearsed, *key)
        return self._players[key]

    def player(self, settings: GameSettings, strategy: str) -> Player[Any] | None:
        """One that needs no time to think, or None while its game is being solved."""
        player = self.prepare(settings, strategy)
        if player.done() and player.exception():
            # Memory may have been short, so the next call solves again.
            del self._players[settings, strategy]
        return player.result() if player.done() else None

    def move(self, game: Game, seat: int, strategy: str, chance: Random) -> str | None:
        """The computer's move, or None while it is still thinking."""
        seen = game.rules.seen_by(game.state, seat)
        if strategy == "random":
            # It needs no solving, so practice never queues behind a solve.
            return _rehearsed(game.settings, strategy)(seen, seat, chance)
        if not game.settings.thinks(strategy):
            player = self.player(game.settings, strategy)
            return player(seen, seat, chance) if player else None
        key = (game, seat)
        try:
            if key not in self._thoughts:
                job = (game.settings, strategy, seen, seat, chance)
                self._thoughts[key] = self._thinkers().submit(_think, *job)
            return self._thoughts.pop(key).result() if self._thoughts[key].done() else None
        except BrokenExecutor:
            # A thinker was killed. The next call asks again, in a new pool.
            self._pool = None
            self._thoughts.clear()
            return None

    def forget(self, game: Game) -> None:
        """Drops the thinking for a game that will not go on."""
        for seat in range(len(game.seats)):
            if thought := self._thoughts.pop((game, seat), None):
                thought.cancel()

    @property
    def solving(self) -> bool:
        jobs = list(self._players.items())
        return any(job.running() for key, job in jobs if not key[0].thinks(key[1]))

    def wait(self) -> None:
        """Blocks until no computer is solving or thinking."""
        futures.wait(self._players.values())
        futures.wait(self._thoughts.values())

    def close(self) -> None:
        self._solver.shutdown(wait=False, cancel_futures=True)
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
            for thinker in multiprocessing.active_children():
                thinker.terminate()

    def _thinkers(self) -> ProcessPoolExecutor:
        if self._pool is None:
            spawn = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(_THINKERS, spawn, _become_thinker)
        return self._pool


@lru_cache(maxsize=64)
def _rehearsed(settings: GameSettings, strategy: str) -> Player[Any]:
    """The player, after one move, so that its first real one loads and compiles nothing."""
    player, rules, chance = settings.computer(strategy), settings.rules, Random(0)
    state = rules.start()
    while (seat := rules.movers(state)[0]) < 0:
        move = rules.legal_moves(state, seat)[0]
        faces = [faces_of(rules, state, move)[0]] * rules.dice_needed(state, move)
        state = rules.apply(state, seat, move, faces)
    player(rules.seen_by(state, seat), seat, chance)
    return player


def _warm_up(settings: GameSettings, strategy: str) -> Any:
    _rehearsed(settings, strategy)


def _think(settings: GameSettings, strategy: str, state: Any, seat: int, chance: Random) -> str:
    return _rehearsed(settings, strategy)(state, seat, chance)


def _become_thinker() -> None:
    """Yields the processor to the server, and ends with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    process = psutil.Process()
    process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", min(process.nice() + 10, 19)))

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
