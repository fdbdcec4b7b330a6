"""An export of simulated subjects who played a study's own game in two parts, and its own app."""

import json
from dataclasses import asdict
from random import Random

import pandas as pd

from analysis.logs.spreadsheet import write_frame
from design.codebook import Codebook, Column
from design.games import log_of

LOG = log_of(
    "digging",
    Column("depth", "whole", "Metres dug before the move."),
    Column("limit", "whole", "The deepest that one may dig."),
    Column("note", "text", "What the subject typed.", public=False),
)
APP = Codebook(
    "lottery.csv",
    "",
    (
        Column("stake", "number", "What was staked."),
        Column("game", "whole", "The lottery shown."),
        Column("phone", "text", "For the prize.", public=False),
    ),
)
PRIVATE = ["k9session", "person-", "5550123", "my diary"]
EFFECT, TIRING = 3, 1

GAME = """
from design.codebook import Column
from design.games import GameSettings, GameType, log_of

class Digging(GameSettings):
    name = "digging"

LOG = log_of("digging", Column("depth", "whole", "Metres."))
GAME = GameType(Digging, lambda *_: {}, LOG, analysis="digging.analysis")
"""
ANALYSIS = """
from dataclasses import replace
from pathlib import Path

from analysis.basic import basic_analysis
from .game import LOG

BASIC = basic_analysis("digging", LOG)

def analyze(log, options):
    deepest = int(Path(__file__).with_name("record.txt").read_text())
    found = BASIC.analyze(log, options)
    own = {"short_of_record": deepest - log["depth"].max()}
    return replace(found, details={**found.details, **own})

ANALYSIS = replace(BASIC, analyze=analyze)
"""


def moves(people=12):
    """Each digs to a depth of their own, EFFECT deeper when hot, and TIRING less in part 2."""
    chance, rows = Random(0), []
    for person in range(people):
        own = chance.randint(3, 15)
        for part, label in enumerate(["hot", "cold"][:: 1 if person % 2 else -1], 1):
            for game in (1, 2):
                aim = own + EFFECT * (label == "hot") - TIRING * (part - 1) + chance.randint(0, 1)
                who = {"participant": f"person-{person}", "game": f"{person}-{part}-{game}"}
                rows += [
                    who | {"treatment": label, "part": part, "depth": depth, "move": move}
                    for depth, move in enumerate(["dig"] * aim + ["stop"])
                ]
    return pd.DataFrame(rows).assign(
        session="k9session", actor="simulated", limit=30, note="my diary"
    )


def export(folder):
    """One more person was assigned, and failed the quiz."""
    log = moves()
    orders = log.drop_duplicates(["participant", "part"]).groupby("participant")["treatment"]
    people = (
        orders.agg(treatment="first", order=" > ".join).reset_index().assign(outcome="completed")
    )
    people.loc[len(people)] = ["person-quiz", "hot", "hot > cold", "failed_quiz"]
    people = people.assign(session="k9session", lottery_stake=people.index, lottery_phone=5550123)
    app = people[["session", "participant"]].assign(
        round=1, stake=people.index, game=7, phone=5550123
    )
    tables = {LOG.file: log, "participants.csv": people, APP.file: app}
    folder.mkdir()
    for name, table in tables.items():
        write_frame(folder / name, table)
    session = {"config": "mine", "design": {"primary_contrast": ["hot", "cold"]}, "texts": {}}
    contents = {
        "format": 1,
        "sessions": {"k9session": session},
        "logs": [{"game": "digging", **asdict(LOG)}],
        "apps": [{"app": "lottery", **asdict(APP)}],
        "files": {name: {"rows": len(table)} for name, table in tables.items()},
    }
    (folder / "sessions.json").write_text(json.dumps(contents))
    return folder


def study(folder):
    """A study's folder in which the game has an analysis of its own."""
    game = folder / "digging"
    game.mkdir(parents=True)
    files = {"game.py": GAME, "analysis.py": ANALYSIS, "record.txt": "100", "diary.txt": "my diary"}
    for name, text in {"__init__.py": "", **files}.items():
        (game / name).write_text(text)
    return folder
