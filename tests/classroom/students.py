"""Simulated students, who join a real server by its link."""

import asyncio
from random import Random

from design.games import Traits
from lab.simulated.server import client
from lab.simulated.subject import SimulatedSubject, admit


def join(link, nickname):
    return client().post(link, {"nickname": nickname})


def simulated_students(server, code, link, count):
    def draw(treatment, chance):
        traits = Traits(shortfall=chance.uniform(0, 8), noise=3)
        return treatment.game.simulated_subject(traits, treatment.computer, chance)

    urls = [join(link, f"Simulated {n + 1}").history[0].headers["location"] for n in range(count)]
    session = server.recorded(code)
    return [SimulatedSubject(server.url + u, session, draw, Random(n)) for n, u in enumerate(urls)]


async def play_all(server, code, students):
    await admit(students, lambda: server.recorded(code))
    await asyncio.gather(*(student.go_until() for student in students))
