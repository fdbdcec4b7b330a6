"""Takes identities out of a study. Only what is known to be harmless stays."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.logs.moves import natural_ranks, scopes
from analysis.logs.people import RIGHT, SURVEY
from analysis.logs.rows import FILE, LINE
from analysis.logs.sources import Sources
from design.codebook import Codebook
from solver.errors import InputError, unknown

_PREFIXES = {"cluster": "c", "participant": "p", "game": "g"}
_SECRET_SETTINGS = ("completion_codes", "completion_urls")
_DISPENSABLE = ("seconds", "time", "seconds_waited", "earnings", "quiz_tries", "answer")


@dataclass(frozen=True)
class Anonymous:
    tables: dict[Codebook, pd.DataFrame]
    sessions: dict[str, dict[str, Any]]
    """Each session's config name, design and texts, by its new label."""
    withheld: list[str]
    """The names of the columns left out."""
    warnings: list[str]
    """What reading the files gave cause to warn of. It names files and games as they were."""


def anonymise(
    sources: Sources,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
) -> Anonymous:
    """Numbers the sessions, clusters, people and games, and leaves out all other columns than the
    codebooks' public ones, the survey's closed questions, and those to `keep`.
    """
    sessions = {code: one for each in sources.manifests for code, one in each.sessions.items()}
    present = {str(name) for table in sources.tables.values() for name in table} - {FILE, LINE}
    for name in (*keep, *drop):
        if name not in present:
            raise unknown("column", name, sorted(present))
    allowed = {*keep, *_closed_questions(sessions)}
    seen = [label for table in sources.tables.values() for label in table["session"].unique()]
    ordered = dict.fromkeys(label for label in (*sessions, *seen) if label)
    session_labels = {"": "", **{old: f"s{number}" for number, old in enumerate(ordered, 1)}}
    tables, withheld = {}, set()
    apps = [app for each in sources.manifests for app in each.apps.items()]
    allowed |= _closed_fields(apps)
    _check_dropped(drop, [book for book in sources.tables if book not in sources.apps.values()])
    for codebook, table in _relabelled(sources).items():
        columns = [
            name for name in table if name not in drop and _is_public(codebook, name, allowed)
        ]
        withheld |= {name for name in table if name not in columns and _has_values(table[name])}
        tables[codebook] = table[columns].assign(session=table["session"].map(session_labels))
    designs = {session_labels[code]: _without_codes(each) for code, each in sessions.items()}
    warnings = [warning for game in sources.games for warning in sources.warnings(game)]
    warnings += [str(game) for games in sources.skipped.values() for game in games]
    return Anonymous(tables, designs, sorted(withheld - {FILE, LINE}), [*dict.fromkeys(warnings)])


def _check_dropped(drop: Collection[str], codebooks: Collection[Codebook]) -> None:
    for name in drop:
        if name not in _DISPENSABLE and any(name in book.names for book in codebooks):
            raise InputError(f"The column {name} cannot be dropped, since the analysis needs it.")


def _is_public(codebook: Codebook, name: str, allowed: Collection[str]) -> bool:
    column = codebook.find(name)
    return name in allowed or (column is not None and column.public)


def _closed_fields(apps: Collection[tuple[str, Codebook]]) -> set[str]:
    """The columns in the table of participants that hold a public field of an app, or its pay."""
    fields = [(f"{app}_{c.name}", c.public) for app, book in apps for c in book.columns]
    fields += [(f"{app}_earnings", True) for app, _ in apps]
    return {name for name, _ in fields} - {name for name, public in fields if not public}


def _has_values(cells: pd.Series) -> bool:
    return bool((cells.notna() & (cells != "")).any())


def _closed_questions(sessions: Mapping[str, Mapping[str, Any]]) -> set[str]:
    """A question that is free text in any session is so in the joint table."""
    questions = [q for session in sessions.values() for q in session["design"].get("survey", ())]
    free = {question["name"] for question in questions if question["kind"] == "text"}
    names = {question["name"] for question in questions}
    return {SURVEY + name for name in names - free} | {RIGHT + name for name in names}


def _relabelled(sources: Sources) -> dict[Codebook, pd.DataFrame]:
    tables = dict(sources.tables)
    scope = dict(_scopes(sources))
    for name, prefix in _PREFIXES.items():
        pairs = {
            book: pd.DataFrame({"scope": scope[book], "label": table[name]})
            for book, table in tables.items()
            if name in book.names and (name == "participant" or book not in sources.apps.values())
        }
        distinct = pd.concat(pairs.values()).drop_duplicates().query("label != ''")
        # Games keep their order, which stands in for game_number where a log has none. People go
        # by first appearance, since the order of their labels could say who they are.
        ranks = natural_ranks(distinct["label"]) if name == "game" else range(len(distinct))
        distinct = distinct.assign(rank=ranks).sort_values(["scope", "rank"])
        width = len(str(len(distinct)))
        distinct["new"] = [f"{prefix}{number + 1:0{width}}" for number in range(len(distinct))]
        for book, own in pairs.items():
            labels = own.merge(distinct.astype({"new": "str"}), how="left")["new"].fillna("")
            tables[book] = tables[book].assign(**{name: labels})
    return tables


def _scopes(sources: Sources) -> Iterator[tuple[Codebook, pd.Series]]:
    """A person who is listed without a session belongs to the log that has their label."""
    homes: dict[str, str] = {}
    for game in sources.games:
        log = sources.tables[game.codebook]
        scope = scopes(log)
        homes |= scope.groupby(log["participant"]).first().to_dict()
        yield game.codebook, scope
    for book in set(sources.tables) - {game.codebook for game in sources.games}:
        table = sources.tables[book]
        home = table["participant"].map(homes).fillna("")
        yield book, table["session"].where(table["session"] != "", home)


def _without_codes(session: Mapping[str, Any]) -> dict[str, Any]:
    """A completion code lets anyone claim pay, and a text may quote one."""
    design = {key: value for key, value in session["design"].items() if key not in _SECRET_SETTINGS}
    secrets = [s for key in _SECRET_SETTINGS for s in session["design"].get(key, {}).values() if s]

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return [masked(item) for item in value]
        for secret in sorted(secrets, key=len, reverse=True) if isinstance(value, str) else ():
            value = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[withheld]", value)
        return value

    return {"config": session.get("config"), "design": design, "texts": masked(session["texts"])}
