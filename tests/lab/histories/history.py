"""One random history of a study. After each step, everyone's pay must add up.

It drives the real hall, entrance, last page, ledger, export, backup and restore. oTree and the web
are left out: a table of places stands in for them.
"""

import shutil
from collections import Counter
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
from lab.study.payments.batches import statement_of
from lab.study.payments.ledger import ledger_file
from lab.study.payments.restores import read_restores
from lab.study.restore import restore
from solver.errors import InputError
from tests.jrg.studies import damaged_tables
from tests.lab.histories.people import People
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
    "create": 3,
    "edit_settings": 1,
    "close_door": 1,
    "delete": 1,
    "rehearse": 1,
    "export": 1,
    "lose_ledger": 2,
    "lose_record": 2,
}
_NEVER = 10**6


def run(seed, scratch=None):
    """Plays the history with this seed. Returns how often each kind of thing happened."""
    with (
        TemporaryDirectory(dir=scratch) as name,
        # For speed: the workbook repeats the sheet, and a new session has all the texts it needs.
        patch("lab.study.payments.sheets._write_workbook", lambda *_: None),
        patch("lab.live.hall.default_texts", lambda *_: {}),
    ):
        history = History(Path(name), Random(seed))
        with patch("secrets.token_hex", lambda _: str(history.chance.random())):
            history.run()
    return history.happened


class History:
    def __init__(self, folder, chance):
        self.folder, self.study, self.chance = folder, folder / "study", chance
        self.study.mkdir()
        (self.study / "study.toml").write_text(chance.choice(EDITS))
        self.server, self.people = Server(self.study), People(self.study, chance)
        self.platform = chance.choice(["lab", "prolific", "generic"])
        self.backups, self.rehearsals = [], set()
        self.paid, self.batches_paid = Counter(), {}
        """What the researcher has handed over, by id or code, and by batch."""
        self.happened, self.steps, self.due = Counter(), [], []

    def run(self):
        drawn = self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS)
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
        self.happened["last pages"] += sum(p.shown is not None for p in self.people.everyone)

    def check(self):
        self.people.note_earnings(self.server)
        sessions = [live.state for live in self.server.hall.sessions.values()]
        ledger = ledger_file(self.study)
        due, notes = statement_of(sessions, read_restores(self.study), ledger)
        assert not {p.session for p in due} & {s.code for s in sessions if s.rehearsal}
        unpaid = [batch for batch in ledger.batches if batch.number not in self.batches_paid]
        assert len(unpaid) <= len(ledger.batches) - ledger.delivered <= 1
        theirs = Counter(self.paid)
        self.due = [*due, *(payment for batch in unpaid for payment in batch.payments)]
        for p in self.due:
            theirs[p.platform_id or p.participant] += Decimal(p.amount)
        sharing = {}
        for person in self.people.everyone:
            assert len(person.rewarded) <= 1, f"{person.id} holds a code for two submissions"
            sharing.setdefault(person.id or next(iter(person.places)), []).append(person)
        assert theirs.keys() <= sharing.keys()
        for name, people in sharing.items():
            self._check_pay(name, people, theirs[name], " ".join(notes).casefold())

    def _check_pay(self, name, people, amount, notes):
        """`people` are several only where a restore has passed a lab's open page to another."""
        assert amount <= sum(person.most_earned for person in people), f"{name} is paid twice"
        if any(person.shown is None or person.sessions & self.rehearsals for person in people):
            return
        shown = sum(person.shown for person in people)
        if amount < shown:
            assert any(person.forgotten for person in people), f"{name} is paid too little"
            assert "without its later record" in notes
        elif amount == shown or self.people.has_page_to_read(self.server, people):
            return
        else:
            assert (people[0].seat or name) in notes or people[-1].seat in notes.split(), name
        self.happened["named discrepancies"] += 1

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
            if code in self.people.at:
                self.people.leave(self.server, code)

    # What the researcher does.

    def create(self):
        config = self.chance.choice(["pairs", "parts", "quiz"])
        platform = self.platform if self.chance.random() < 0.8 else "lab"
        self.server.create(f"s{len(self.steps)}", config, platform, str(self.chance.random()))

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

    def pay(self, writes=None):
        unfinished = self.chance.random() < 0.2
        with (
            self._stopped(16, writes) as fuse,
            payments.next_batch(self.study, unfinished=unfinished) as issued,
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
        assert not self.due

    def export(self):
        with self._stopped(14) as fuse:
            export_study(self.study, self.folder / "data")
        assert fuse.blown or not damaged_tables(self.folder / "data")
        self.happened["stopped commands"] += fuse.blown

    def back_up(self):
        archive = self.folder / f"backup{len(self.steps)}.zip"
        with self._stopped(3) as fuse:
            back_up(self.study, archive)
        if archive.exists():
            self.backups.append((archive, dict(self.people.at)))
        self.happened["stopped commands"] += fuse.blown

    def restore(self):
        if not self.backups:
            return self.back_up()
        self.server.stop()
        archive, at = self.chance.choice(self.backups)
        with self._stopped(24) as fuse:
            restore(archive, self.study)
        if fuse.blown:
            restore(archive, self.study)
        self.server, self.people.at = Server(self.study), dict(at)
        self.happened.update({"restores": 1, "stopped commands": fuse.blown})
        return None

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
        (self.study / RECORD_FILE).unlink()
        with pytest.raises(InputError, match="record is missing"):
            Store.at(self.study, None, writer=True)
        for person in self.people.everyone:
            person.forgotten = True
            if person.id not in self.paid:
                person.rewarded.clear()
        self.restore()
        self.happened["lost records"] += 1

    def _hand_over(self, issued):
        """Pays from the files, unless told that this is a batch which has been paid."""
        number, rows = issued.batch.number, read_rows(issued.files[0])
        if number in self.batches_paid:
            assert rows == self.batches_paid[number] and "interrupted" in issued.notes[0]
            return
        self.batches_paid[number] = rows
        bonuses = [line for path in issued.files[1:-1] for line in path.read_text().split()]
        on_prolific = [row for row in rows if row["platform"] == "prolific" and Decimal(row["pay"])]
        assert sorted(bonuses) == sorted(f"{r['seat_or_id']},{r['pay']}" for r in on_prolific)
        for row in rows:
            name = row["participant"] if row["platform"] == "lab" else row["seat_or_id"].casefold()
            self.paid[name] += Decimal(row["pay"])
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
