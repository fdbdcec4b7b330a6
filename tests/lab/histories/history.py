"""One random history of a study. After each step, everyone's pay must add up.

It drives the real hall, entrance, last page, ledger, export, backup and restore. oTree and the web
are left out: a table of places stands in for them. No note excuses a wrong payment.
"""

import os
import shutil
from collections import Counter, defaultdict
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

from lab.record.known_sessions import LEDGER_PATH
from lab.record.store import RECORD_FILE, Store
from lab.study import payments
from lab.study.backup import back_up
from lab.study.export import export_study
from lab.study.payments.batches import read_earnings, statement_of
from lab.study.payments.ledger import ledger_file
from lab.study.restore import restore
from solver.errors import InputError
from tests.jrg.studies import damaged_tables
from tests.lab.histories.people import People, payee
from tests.lab.histories.server import EDITS, Server
from tests.lab.histories.stops import stopped_after
from tests.support.files import read_rows

STEPS = 16
WEIGHTS = {
    "enter": 26,
    "preview": 8,
    "go_on": 6,
    "play": 18,
    "leave": 3,
    "pay": 12,
    "back_up": 5,
    "restore": 7,
    "move": 4,
    "pay_rehearsals": 2,
    "create": 4,
    "edit_settings": 1,
    "close_door": 1,
    "delete": 1,
    "rehearse": 1,
    "export": 1,
    "lose_ledger": 2,
    "lose_record": 2,
}
_NEVER = 10**6


def run(seed, scratch=None, new_database=None, steps=()):
    """Plays the history with this seed. Returns how often each kind of thing happened.

    `new_database` gives the URL of an empty PostgreSQL database. Without it, SQLite is used.
    `steps` take the place of random ones.
    """
    with (
        patch.dict(os.environ),
        TemporaryDirectory(dir=scratch) as name,
        # For speed: the workbook repeats the sheet, and a new session has all the texts it needs.
        patch("lab.study.payments.sheets._write_workbook", lambda *_: None),
        patch("lab.live.hall.default_texts", lambda *_: {}),
    ):
        history = History(Path(name), Random(seed), new_database)
        with patch("secrets.token_hex", lambda _: str(history.chance.random())):
            history.run(steps)
    return history.happened


class History:
    def __init__(self, folder, chance, new_database):
        self.new_database = new_database
        self._empty_database()
        self.folder, self.study, self.chance = folder, folder / "study", chance
        self.study.mkdir()
        (self.study / "study.toml").write_text(chance.choice(EDITS))
        self.server, self.people = Server(self.study), People(self.study, chance)
        self.platform = chance.choice(["lab", "prolific", "generic"])
        self.backups, self.rehearsals, self.marked_later = [], set(), False
        self.paid, self.batches_paid = Counter(), {}
        """What the researcher has handed over, by payee and by batch."""
        self.happened, self.steps, self.due = Counter(), [], []

    def run(self, steps):
        drawn = steps or self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS)
        try:
            for step in ("create", *drawn, "pay_all"):
                self.steps.append(step)
                getattr(self, step)()
                self.server.hall.save()
                self.check()
        except Exception as error:
            error.add_note(f"The steps: {', '.join(self.steps)}")
            raise
        finally:
            self.server.stop()
        self.happened.update(self.steps)
        self.happened["last pages"] += len(self.people.shown)

    def check(self):
        self.people.note_earnings(self.server)
        ledger = ledger_file(self.study)
        # For speed, the sessions are not replayed. Each payment does replay them.
        sessions = [live.state for live in self.server.hall.sessions.values()]
        with patch("lab.study.payments.batches.replayed", lambda *_: sessions):
            earnings = read_earnings(self.study, self.server.hall.store, ())
        due = statement_of(earnings, ledger).due
        assert not {p.session for p in due} & self.rehearsals
        if self.rehearsals:
            due += statement_of(earnings, ledger, list(self.rehearsals)).due
        unpaid = [batch for batch in ledger.batches if batch.number not in self.batches_paid]
        assert len(unpaid) <= len(ledger.batches) - ledger.delivered <= 1
        theirs = Counter(self.paid)
        self.due = [*due, *(payment for batch in unpaid for payment in batch.payments)]
        for p in self.due:
            theirs[payee(p.session, p.platform != "lab", p.label, p.participant)] += Decimal(
                p.amount
            )
        for person in self.people.online.values():
            real = {each for session, each in person.rewarded if session not in self.rehearsals}
            assert len(real) <= 1, f"{person.id} holds a code for two submissions"
        theirs, shown = self._by_person(theirs), self._by_person(self.people.shown)
        most = self._by_person(self.people.most_earned)
        for who in theirs.keys() | shown.keys():
            assert sum(theirs[who]) <= max(most[who]), f"{who} is paid twice"
            assert sum(theirs[who]) >= max(shown[who], default=0), f"{who} is paid too little"

    def _by_person(self, amounts):
        """An id is one person in all real sessions, and another in each rehearsal."""
        grouped = defaultdict(list)
        for (session, who), amount in amounts.items():
            grouped[who, session if session in self.rehearsals else ""].append(amount)
        return grouped

    # What subjects do.

    def preview(self):
        """Someone opens the entry link, and does no more."""
        live = self._session()
        return live and self.people.open_link(self.server, live)

    def enter(self):
        if code := self.preview():
            self.server.hall.save()
            for _ in range(self.chance.randint(1, 3)):
                self.people.act(self.server, code)

    def go_on(self):
        for code in self._pages(1):
            self.people.act(self.server, code)

    def play(self):
        pages = self._pages(self.chance.choice([2, 9, 9]))
        for _ in range(self.chance.choice([4, 8, 24, 24])):
            pages = [code for code in pages if self.people.act(self.server, code)]
            if pages:
                self.server.tick()

    def leave(self):
        for code in self._pages(1):
            self.people.leave(self.server, code)

    # What the researcher does.

    def create(self):
        config = self.chance.choice(["pairs", "parts", "quiz"])
        platform = self.platform if self.chance.random() < 0.8 else "lab"
        code, rehearsal = f"s{len(self.steps)}", self.chance.random() < 0.25
        self.server.create(code, config, platform, str(self.chance.random()), rehearsal)
        self.rehearsals |= {code} if rehearsal else set()

    def edit_settings(self):
        (self.study / "study.toml").write_text(self.chance.choice(EDITS))
        self.server.stop()
        self.server = Server(self.study)

    def close_door(self):
        if live := self._session():
            live.record("closed", closed=True)

    def delete(self):
        if live := self._session():
            self.server.delete(live)

    def rehearse(self):
        if live := self._session():
            live.record("marked", rehearsal=True)
            self.rehearsals.add(live.state.code)
            self.marked_later = True

    def pay_rehearsals(self, writes=None):
        if codes := {payment.session for payment in self.due} & self.rehearsals:
            self.pay(writes, list(codes))
            self.happened["paid rehearsals"] += 1

    def pay(self, writes=None, codes=()):
        unfinished = self.chance.random() < 0.2
        with (
            self._stopped(16, writes) as fuse,
            payments.next_batch(self.study, codes, unfinished=unfinished) as issued,
        ):
            if issued.batch:
                fuse.write()
                self._hand_over(issued)
        self.happened["stopped commands"] += fuse.blown

    def pay_all(self):
        for _ in range(2):
            if self.due:
                self.pay(_NEVER)
                self.check()
                self.pay_rehearsals(_NEVER)
                self.check()
        assert not self.due

    def export(self):
        out = self.folder / f"data{self.happened['restores']}"
        with self._stopped(16) as fuse:
            export_study(self.study, out)
        assert fuse.blown or not damaged_tables(out)
        self.happened["stopped commands"] += fuse.blown

    def back_up(self):
        archive = self.folder / f"backup{len(self.steps)}.zip"
        with self._stopped(3) as fuse:
            back_up(self.study, archive)
        if archive.exists():
            self.backups.append((archive, dict(self.people.at)))
        self.happened["stopped commands"] += fuse.blown

    def restore(self, elsewhere=None):
        if not self.backups:
            return self.back_up()
        self.server.stop()
        archive, at = self.chance.choice(self.backups)
        old, self.study = self.study, elsewhere or self.study
        self._empty_database()
        with self._stopped(24) as fuse:
            restore(archive, self.study)
        if fuse.blown:
            self._empty_database()
            restore(archive, self.study)
        if elsewhere:
            self._bring_up_to_date(old)
        elif ledger_file(self.study).unsure_since:
            assert not self.batches_paid and not self.people.shown
            payments.enter_paid(self.study, ["nothing"])
        self.people.study, self.people.at = self.study, dict(at)
        self.server = Server(self.study)
        self.happened.update({"restores": 1, "stopped commands": fuse.blown})
        return None

    def move(self):
        """Restores into a new folder, and goes on there."""
        if self.chance.random() < 0.5:
            self.pay_all()
        self.restore(self.folder / f"study{len(self.steps)}")

    def _bring_up_to_date(self, old):
        """With the sheets that were paid, if they tell all. Or else with the old payments."""
        with suppress(InputError), payments.next_batch(self.study, unfinished=True) as issued:
            assert issued.batch is None, "a copy pays without knowing what was paid"
        if not (self.due or self.marked_later):
            sheets = [self.folder / f"sheet{number}.csv" for number in self.batches_paid]
            payments.enter_paid(self.study, list(map(str, sheets)) or ["nothing"])

            self.happened["ledgers from sheets"] += 1
        else:
            shutil.copytree(old / "payments", self.study / "payments", dirs_exist_ok=True)
            if not (old / LEDGER_PATH).exists():
                payments.enter_paid(self.study, ["nothing"])
        shutil.rmtree(old)

    def _empty_database(self):
        if self.new_database:
            os.environ["DATABASE_URL"] = self.new_database()

    # What goes wrong.

    def lose_ledger(self):
        if not self.batches_paid:
            self.pay(_NEVER)
        if self.batches_paid:
            shutil.rmtree((self.study / LEDGER_PATH).parent)
            with pytest.raises(InputError, match="is missing"):
                payments.statement(self.study)
            payments.recover_ledger(self.study)
            self.happened["lost ledgers"] += 1

    def lose_record(self):
        if not (self.backups and self.server.hall.sessions):
            return
        self.server.stop()
        (self.study / RECORD_FILE).unlink(missing_ok=True)
        self._empty_database()
        with pytest.raises(InputError, match="record is missing"):
            Store.of_study(self.study, writer=True)
        self.restore()
        self.happened["lost records"] += 1

    def _hand_over(self, issued):
        """Pays from the files, unless told that this is a batch which has been paid."""
        number, rows = issued.batch.number, read_rows(issued.files[0])
        if number in self.batches_paid:
            assert rows == self.batches_paid[number] and "interrupted" in issued.notes[0]
            return
        self.batches_paid[number] = rows
        shutil.copy(issued.files[0], self.folder / f"sheet{number}.csv")
        bonuses = [line for path in issued.files[1:-1] for line in path.read_text().split()]
        on_prolific = [row for row in rows if row["platform"] == "prolific" and Decimal(row["pay"])]
        assert sorted(bonuses) == sorted(f"{r['seat_or_id']},{r['pay']}" for r in on_prolific)
        for row in rows:
            online = row["platform"] != "lab"
            who = payee(row["session"], online, row["seat_or_id"], row["participant"])
            self.paid[who] += Decimal(row["pay"])
        self.happened["payments"] += len(rows)

    def _stopped(self, most_writes, writes=None):
        """One time in three, at any write of a command that makes up to this many."""
        stop = self.chance.randrange(most_writes) if self.chance.random() < 1 / 3 else _NEVER
        return stopped_after(writes or stop)

    def _session(self):
        sessions = list(self.server.hall.sessions.values())
        return self.chance.choice(sessions) if sessions else None

    def _pages(self, most):
        codes = list(self.server.hall.register.places)
        return self.chance.sample(codes, min(most, len(codes)))
