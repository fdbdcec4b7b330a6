"""An export folder of simulated subjects, with things in it that must never be published."""

import json

import pandas as pd

from analysis.logs.spreadsheet import write_frame
from design.configs import load_design
from tests.analysis.race.played import COMMIT, play

HOSTILE = "=<script>x</script> $\\bad{&$ _%"
PRIVATE = ["q7session", "prolific", "jane@example.org", "10.1.2.3", "C0DE42", "2026-05-04"]
SURVEY = [
    {"name": "age", "text": "How old are you?", "kind": "number"},
    {"name": "comment", "text": "Anything else?", "kind": "text"},
]


def export(folder):
    """Two treatments of four pairs. The clock moved once, and one person declined."""
    moves = pd.concat(
        [
            play(strategy="hold at 12", groups=4, games=4, name="prolific", treatment=HOSTILE),
            play(COMMIT, "hold at 24", groups=4, games=4, name="prolific-c", treatment="commit"),
        ],
        ignore_index=True,
    ).assign(session="q7session", time="2026-05-04T10:00:00Z", seconds=1.5, ip_address="10.1.2.3")
    moves.loc[moves.index[moves["action"] == "hold"][0], "actor"] = "timeout"
    people = moves[["session", "participant", "treatment"]].drop_duplicates(ignore_index=True)
    people = people.assign(outcome="completed", survey_age=people.index + 20)
    people.loc[len(people)] = ["q7session", "prolific-no", "", "declined", None]
    people.loc[len(people)] = ["q7session", "prolific-quiz", "commit", "failed_quiz", None]
    changes = {"survey": SURVEY, "completion_codes": {"completed": "C0DE42"}}
    session = {
        "config": "free_vs_commit",
        "created": "2026-05-04T09:00:00Z",
        "design": load_design("free_vs_commit", changes=changes).to_config(),
        "texts": {"commit": {"instructions": "Name your dice.", "end": "Enter C0DE42."}},
    }
    folder.mkdir()
    write_frame(folder / "decisions.csv", moves)
    write_frame(
        folder / "participants.csv",
        people.assign(survey_comment="jane@example.org", right_age=1, right_eye="brown"),
    )
    stored = {"format": 1, "sessions": {"q7session": session}}
    (folder / "sessions.json").write_text(json.dumps(stored))
    return folder
