"""Simulated subjects who play on a real server, for the load benchmarks to time."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from random import Random
from typing import Any

import numpy as np
import psutil

from lab.simulated.server import PrivateServer
from lab.simulated.subject import SimulatedSubject, admit
from solver.race.rules import HOLD, ROLL, RaceState


class Crowd:
    def __init__(self, server: PrivateServer, count: int, **changes: Any) -> None:
        settings = {"onboarding": False, "games": 200, "computer": "random"} | changes
        self.server = server
        self.code, urls = server.create_session("two_players", count, None, **settings)
        session = server.recorded(self.code)
        self.subjects = [
            SimulatedSubject(url, session, lambda *_: hold_at_20, Random(0)) for url in urls
        ]
        self.seconds_a_move = 1.0
        self.sent = 0
        self._stopped = False
        self._chance = Random(0)

    @asynccontextmanager
    async def playing(self) -> AsyncIterator[None]:
        await admit(self.subjects, lambda: self.server.recorded(self.code))
        for subject in self.subjects:
            subject.pause = self._pause
        tasks = [asyncio.create_task(subject.go_until()) for subject in self.subjects]
        async with asyncio.timeout(600):
            while not all(subject.seen for subject in self.subjects):
                await asyncio.sleep(0.1)
        # This process's own collections would count as the server's delay.
        gc.disable()
        self.delays()
        yield
        gc.enable()
        self._stopped = True
        await asyncio.sleep(3)
        for task in tasks:
            if not task.cancel():
                task.result()

    def delays(self) -> dict[str, float]:
        """Of the moves answered since the last call."""
        delays = [1000 * delay for subject in self.subjects for delay in subject.delays]
        for subject in self.subjects:
            subject.delays.clear()
        median, p99, longest = np.percentile(delays or [np.nan], [50, 99, 100]).round(1)
        return {"moves": len(delays), "median_ms": median, "p99_ms": p99, "longest_ms": longest}

    def lost(self) -> int:
        """Moves sent but not stored, and moves shown that differ from the stored ones."""
        games = self.server.recorded(self.code).games
        stored = {
            name: [{"seat": s.seat, "move": s.move, "faces": list(s.faces)} for s in game.steps]
            for name, game in games.items()
        }
        differing = sum(
            stored[name][place : place + 1] != [step]
            for subject in self.subjects
            for name, steps in subject.seen.items()
            for place, step in enumerate(steps)
        )
        return abs(self.sent - sum(map(len, stored.values()))) + differing

    async def _pause(self) -> None:
        await asyncio.sleep(self.seconds_a_move * self._chance.uniform(0.5, 1.5))
        if self._stopped:
            await asyncio.Event().wait()
        self.sent += 1


def processor_seconds(server: PrivateServer) -> float:
    assert server.process is not None
    return float(sum(psutil.Process(server.process.pid).cpu_times()[:2]))


def hold_at_20(state: RaceState, seat: int, chance: Random) -> str:
    return HOLD if state.turn_total >= 20 else ROLL
