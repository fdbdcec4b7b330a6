"""A study's server without the web: the real hall and record, and a table of oTree's places."""

import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from design import load_design
from design.outcome import Outcome
from lab.live import lobby
from lab.live.hall import Hall
from lab.record.known_sessions import OTREE_FILE
from lab.record.store import Store, postgres_url, sqlite_url
from lab.texts import resolve

PLACES = 4
CODES = {each.value: each.name for each in Outcome if each != Outcome.UNFINISHED}
_SETTINGS = """
[defaults]
games = 1
goal = 3
practice_games = 0
computer = "random"
computer_seconds = 0
quiz_tries = 2
turn_seconds = 0
{pay}
[sessions.pairs]
based_on = "two_players"
[sessions.parts]
based_on = "two_players"
parts = [{{ label = "a" }}, {{ label = "b", prize = 3 }}]
[sessions.quiz]
based_on = "against_computer"
survey = [{{ name = "sum", text = "1 + 1?", kind = "number", answer = "2", reward = 0.5 }}]
"""
EDITS = [
    _SETTINGS.format(pay=pay)
    for pay in (
        "prize = 1",
        "prize = 2.25\nshow_up_fee = 3\nwaiting_pay = 6",
        "prize = 0.35\nround_to = 0.5\nwaiting_pay = 1",
    )
]


@cache
def _design(settings, config, platform, rehearsal):
    with TemporaryDirectory() as name:
        (Path(name) / "study.toml").write_text(settings)
        changes = {"platform": platform, "rehearsal": rehearsal} | (
            {} if platform == "lab" else {"completion_codes": CODES}
        )
        design = load_design(config, Path(name), changes)
    return design, {arm.label: resolve(design, arm, None) for arm in design.treatments}


class Server:
    def __init__(self, study):
        self.study, self.seconds = study, 0
        self.hall = Hall(Store.of_study(study, writer=True), lambda: self.seconds)
        for code in self.hall.register.entries.values():
            self.hall.session(code)
        url = postgres_url() or sqlite_url(study / OTREE_FILE)
        self._otree = sa.create_engine(url, poolclass=sa.pool.NullPool).connect()
        self._sql(
            "CREATE TABLE IF NOT EXISTS otree_participant (code TEXT, session TEXT, visited INT)"
        )

    def _sql(self, statement, **values):
        return self._otree.execute(sa.text(statement), values)

    def stop(self):
        self._otree.close()
        self.hall.close()

    def create(self, code, config, platform, seed, rehearsal):
        settings = (self.study / "study.toml").read_text()
        design, texts = _design(settings, config, platform, rehearsal)
        places = ", ".join(f"('{code}place{number}', '{code}', 0)" for number in range(PLACES))
        self._sql(f"INSERT INTO otree_participant VALUES {places}")
        about = {"config": config, "texts": texts, "slots": PLACES}
        self.hall.create(code, design, about | {"demo": False, "simulated": True}, seed)

    def take_place(self, session, _label, lapsed=None):
        if lapsed:
            freed = "UPDATE otree_participant SET visited = 0, code = :new WHERE code = :old"
            self._sql(freed, new=f"{lapsed}again{time.monotonic_ns()}", old=lapsed)
        free = "SELECT code FROM otree_participant WHERE session = :session AND visited = 0"
        code = self._sql(free, session=session).scalar()
        self._sql("UPDATE otree_participant SET visited = 1 WHERE code = :code", code=code)
        return code

    def delete(self, live):
        self._sql("DELETE FROM otree_participant WHERE session = :code", code=live.state.code)
        live.record("deleted")
        live.record("closed", closed=True)
        for subject in list(live.state.subjects.values()):
            lobby.dismiss(live, subject, "session deleted")

    def find(self, code):
        """The session and the subject whose page this code opens, if any."""
        place = self.hall.register.places.get(code)
        live = place and self.hall.session(place.session)
        return (live, live.state.subjects[code]) if live else (None, None)

    def tick(self):
        self.seconds += 1
        self.hall.tick()
