"""The heavy tasks, each run in a process of its own: python -m lab.admin.worker FOLDER.

A task reads its request from the folder, and leaves its files and its status there. It calls the
same functions as the command of its name.
"""

import json
import re
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from analysis.logs.manifest import read_manifest
from lab.admin.summary import summarise
from lab.files import write_whole
from lab.study import payments
from lab.study.backup import back_up
from lab.study.export import export_study
from lab.study.payments.ledger import ledger_file
from lab.study.sessions import read_sessions
from solver.errors import InputError, JrgError

REQUEST_FILE, STATUS_FILE = "request.json", "status.json"
_ADVICE_ON_OPTIONS = re.compile(r"(?<=\.) [^.]* --[a-z]+\.$")
"""A note's last sentence, such as "See --unfinished.", where the page has a link instead."""

Result = dict[str, Any]
"""With `files` to download, `pages` to read and `notes` to show, where a task has any."""


class Worker:
    def __init__(self, study: Path, folder: Path) -> None:
        self.study, self.folder = study, folder

    def export(self, codes: Sequence[str]) -> Result:
        exported = export_study(self.study, self.folder / "data", codes)
        notes = [f"Sessions in this export: {len(exported.sessions)}.", *exported.notes]
        return {"files": [self._zipped("data", f"data-{_now()}")], "notes": notes}

    def backup(self) -> Result:
        archive = self.folder / f"backup-{_now()}.zip"
        back_up(self.study, archive)
        note = "A backup holds the study's passwords and its subjects' ids. Keep it private."
        return {"files": [archive.name], "notes": [note]}

    def report(self, codes: Sequence[str]) -> Result:
        self._step("Reading the study's record", 0.05)
        exported = export_study(self.study, self.folder / "data", codes)
        manifest = read_manifest(self.folder / "data")
        if not (manifest and any(manifest.rows[log.file] for log in manifest.logs.values())):
            raise InputError(
                " ".join(["Nobody has played yet, so there is no report.", *exported.notes])
            )
        self._step("Solving the games, scoring the choices and fitting the models", 0.2)
        from analysis.logs.reading import Reading
        from analysis.pipeline import analyze_files

        analysis = analyze_files([self.folder / "data"], reading=Reading(study=self.study))
        self._step("Drawing the figures and writing the tables", 0.7)
        written = zip(
            analysis.reports.values(), analysis.write(self.folder / "report"), strict=True
        )
        return {
            "pages": {page.relative_to(self.folder).as_posix(): r.title for r, page in written},
            "files": [self._zipped("report", f"report-{_now()}")],
            "notes": exported.notes,
        }

    def statement(self, codes: Sequence[str], unfinished: bool) -> Result:
        due, notes = payments.statement(self.study, codes, unfinished=unfinished)
        batches = [
            {"number": b.number, "time": b.time, **_counted(b.payments)}
            for b in payments.read_ledger(self.study)
        ]
        return {**_listed(due), "notes": notes, "batches": batches}

    def pay(self, codes: Sequence[str], unfinished: bool, agreed: list[str] | None) -> Result:
        """`agreed` has the marks of the payments on the experimenter's page, which may be old."""
        marks = None if agreed is None else set(agreed)
        ledger = ledger_file(self.study)
        for batch in ledger.batches[: ledger.delivered]:
            if {payment.mark for payment in batch.payments} == marks:
                return self.batch(batch.number)
        with payments.next_batch(self.study, codes, unfinished=unfinished, agreed=marks) as issued:
            if issued.batch is None:
                return {"notes": ["Nobody is owed anything new.", *issued.notes]}
            return self._batch_files(issued.batch) | {"notes": issued.notes}

    def batch(self, number: int) -> Result:
        ledger = payments.read_ledger(self.study)
        if not 1 <= number <= len(ledger):
            raise InputError(f"There is no batch {number}. The ledger holds {len(ledger)}.")
        note = f"This is batch {number} again. Do not pay it if you already have."
        return self._batch_files(ledger[number - 1]) | {"notes": [note]}

    def summaries(self, codes: Sequence[str]) -> Result:
        # One at a time, so that a large study is never in memory whole.
        return {"summaries": [summarise(*read_sessions(self.study, [code])) for code in codes]}

    def slides(self, code: str) -> Result:
        from lab.classroom.results import slides

        return {"slides": slides(read_sessions(self.study, [code])[0], self.study)}

    def reviews(self, code: str) -> Result:
        from lab.classroom.results import reviews

        return {"reviews": reviews(read_sessions(self.study, [code])[0], self.study)}

    def write_status(self, **status: Any) -> None:
        write_whole(self.folder / STATUS_FILE, json.dumps(status))

    def _step(self, step: str, share: float) -> None:
        self.write_status(step=step, share=share)

    def _batch_files(self, batch: payments.Batch) -> Result:
        files = payments.write_batch(batch, self.folder / f"batch-{batch.number}")
        names = [file.relative_to(self.folder).as_posix() for file in files]
        return {"files": names, "batch": batch.number, **_listed(batch.payments)}

    def _zipped(self, folder: str, name: str) -> str:
        return Path(shutil.make_archive(str(self.folder / name), "zip", self.folder, folder)).name


def _now() -> str:
    return time.strftime("%Y%m%d-%H%M%S")


def _counted(due: Sequence[payments.Payment]) -> Result:
    totals = (f"{currency}{total}" for currency, total in payments.totals(due).items())
    return {"people": len(due), "total": " and ".join(totals)}


def _listed(due: Sequence[payments.Payment]) -> Result:
    rows = [asdict(p) | {"remark": p.remark, "mark": p.mark} for p in due]
    return {"payments": rows, **_counted(due)}


def main(folder: Path) -> None:
    worker = Worker(Path.cwd(), folder)
    request = json.loads((folder / REQUEST_FILE).read_text("utf-8"))
    task: Callable[..., Result] = getattr(worker, request["task"])
    try:
        result = task(**request["arguments"])
        notes = [_ADVICE_ON_OPTIONS.sub("", note) for note in result.get("notes", ())]
        worker.write_status(result=result | {"notes": notes})
    except (JrgError, OSError) as error:
        worker.write_status(error=str(error).replace(str(folder / "data"), "The export"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
