"""The settings of oTree's `settings.py` that a study's own apps depend on."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import StringConstraints

from design.apps import FIRST_APP, LAST_APP, app_folders, game_apps, names_in, shared_code, split
from design.configs import TypedNumber, study_settings
from design.fields import Settings, Whole, validated
from solver.errors import InputError, unknown

_CURRENCY_CODES = {"$": "USD", "€": "EUR", "£": "GBP"}
_RATE = "real_world_currency_per_point"
_OURS = ("session_config", "rooms", "admin_", "secret_key", "auth_level", "debug", "currency_unit")
"""oTree's settings that begin like these are jrg's to make."""


class NumberedTable(dict[int, Any]):
    """A table such as { 1 = 5 }. TOML's keys are text, and an app may look for either."""

    def __missing__(self, key: object) -> Any:
        if isinstance(key, str) and key.removeprefix("-").isdecimal():
            return self[int(key)]
        raise KeyError(key)


def for_apps(value: Any) -> Any:
    """A value of study.toml, as it would be written in oTree's settings.py."""
    if isinstance(value, dict):
        table = {key: for_apps(item) for key, item in value.items()}
        numbered = table and all(re.fullmatch(r"0|-?[1-9][0-9]*", key) for key in table)
        return NumberedTable({int(key): item for key, item in table.items()}) if numbered else table
    if isinstance(value, list):
        return list(map(for_apps, value))
    return float(value) if isinstance(value, TypedNumber) else value


class OtreeSettings(Settings):
    """The table [otree] of study.toml. Each has oTree's meaning, under its name in capitals."""

    use_points: bool
    points_decimal_places: Whole = 0
    points_custom_name: str | None = None
    real_world_currency_code: str
    real_world_currency_decimal_places: Whole | None = None
    language_code: str = "en"
    thousand_separator: Annotated[str, StringConstraints(strip_whitespace=False)] = ""
    gbat_inactive_seconds_until_prompt: Whole | None = None
    gbat_inactive_seconds_to_confirm: Whole | None = None
    bots_check_html: bool = True
    participant_fields: tuple[str, ...] = ()
    session_fields: tuple[str, ...] = ()


def otree_settings(study: Path, configs: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Besides oTree's own, the table may hold any setting that an own app's code names."""
    given = {name.lower(): v for name, v in study_settings(study).get("otree", {}).items()}
    with_apps = [config for config in configs if split(config["app_sequence"]).own]
    apps = {app for config in with_apps for app in split(config["app_sequence"]).own}
    others = given.keys() - OtreeSettings.model_fields.keys()
    for name in others:
        if name.startswith(_OURS) or name.upper() not in names_in(list(apps), study):
            raise unknown("setting in [otree]:", name, OtreeSettings.model_fields)
    currency = str(with_apps[0]["currency"]) if with_apps else "$"
    usual = {"real_world_currency_code": _CURRENCY_CODES.get(currency, currency)}
    points = {} if "use_points" in given else {"use_points": _use_points(with_apps)}
    known = validated(OtreeSettings, usual | points | given)
    chosen = {name: list(v) if isinstance(v, tuple) else v for name, v in known if v is not None}
    return {
        name.upper(): v for name, v in (chosen | {n: for_apps(given[n]) for n in others}).items()
    }


def _use_points(configs: Sequence[Mapping[str, Any]]) -> bool:
    """Apps count in points where their config has a rate. oTree decides once for a whole server."""
    by_rate = {config.get(_RATE, 1) != 1: config for config in configs}
    if len(by_rate) > 1:
        rated, plain = (split(by_rate[kind]["app_sequence"]).own[0] for kind in (True, False))
        raise InputError(
            f"The app {plain} in {by_rate[False]['name']} counts in money, but {rated} in "
            f"{by_rate[True]['name']} has a {_RATE}. oTree has one unit for all: set use_points in "
            "[otree], or make two studies."
        )
    return True in by_rate


def apps_to_load(study: Path, in_use: Iterable[str]) -> list[str]:
    """Ours, and those in use that the study has. Stored sessions outlive their configs."""
    present = {folder.name for folder in app_folders(study)}
    own = [app for app in in_use if app in present]
    return list(dict.fromkeys([FIRST_APP, *game_apps(), LAST_APP, *own]))


def assigned_fields(folder: Path, owner: str) -> set[str]:
    """What an app assigns on the participant or the session, as in `participant.x = 1`."""
    nodes: list[ast.AST] = []
    for file in (*folder.rglob("*.py"), *shared_code(folder.parent)):
        with suppress(SyntaxError, ValueError):
            nodes += ast.walk(ast.parse(file.read_bytes()))
    added_to = {node.target for node in nodes if isinstance(node, ast.AugAssign)}
    return {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if owner in (getattr(node.value, "attr", None), getattr(node.value, "id", None))
        if node not in added_to
    }
