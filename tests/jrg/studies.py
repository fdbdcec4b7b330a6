"""Small studies of simulated people, played without a server."""

import hashlib
import json

from lab.live.farewell import farewell
from lab.record.store import Store
from lab.study.folder import make_study
from tests.lab.crowd import Crowd
from tests.support.commands import jrg_json

IDS = [f"{number}f5e0c1a2b3d4e5f6a7b8c9d" for number in range(10)]
"""Of the form that Prolific's have."""


def opened(study, places=4, **settings):
    """A new session, in which a win pays 1.50 and taking part 5."""
    make_study(study)
    store = Store.of_study(study, writer=True)
    return Crowd(places, store=store, **{"prize": "1.50"} | settings)


def finish(crowd, labels, studies=()):
    """These people play to their last page. The last winner becomes `crowd.winner`."""
    people = [crowd.queue(label, f"A{len(crowd.people)}") for label in labels]
    for person, study in zip(people, studies, strict=False):
        crowd.live.record("returned", subject=person.code, assignment="B", study=study)
    crowd.play(until=lambda: all(person.stage == "ended" for person in people))
    for person in people:
        farewell(crowd.live, person)
    crowd.hall.save()
    crowd.winner = next(p for p in reversed(people) if p.results[0].reason == "won")
    return crowd


def played(study, labels, **settings):
    return finish(opened(study, **settings), labels)


def paid(capsys, study, *options):
    """Runs jrg pay. Returns the amount for each seat or id, and the notes."""
    batch = jrg_json(capsys, "pay", "--study", study, *options)
    return {p["label"]: p["amount"] for p in batch["payments"]}, " ".join(batch["notes"])


def damaged_tables(export):
    """Those that are not the ones which the export's sessions.json describes."""
    files = json.loads((export / "sessions.json").read_bytes())["files"]
    return [
        name
        for name, file in files.items()
        if not (export / name).exists()
        or hashlib.sha256((export / name).read_bytes()).hexdigest() != file["sha256"]
    ]
