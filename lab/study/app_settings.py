"""The settings of oTree's `settings.py` that a study's own apps depend on."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from design.apps import FIRST_APP, LAST_APP, app_folders, game_apps
from design.configs import study_settings
from design.fields import Settings, Whole, validated
from solver.errors import unknown

_CURRENCY_CODES = {"$": "USD", "€": "EUR", "£": "GBP"}


class OtreeSettings(Settings):
    """The table [otree] of study.toml. Each has oTree's meaning, under its name in capitals."""

    use_points: bool
    points_decimal_places: Whole = 0
    points_custom_name: str | None = None
    real_world_currency_code: str
    real_world_currency_decimal_places: Whole = 2
    language_code: str = "en"
    participant_fields: tuple[str, ...] = ()
    session_fields: tuple[str, ...] = ()


def otree_settings(study: Path, configs: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    settings = study_settings(study)
    own = {name.lower(): value for name, value in settings.get("otree", {}).items()}
    for name in own.keys() - OtreeSettings.model_fields.keys():
        raise unknown("setting in [otree]:", name, OtreeSettings.model_fields)
    currency = str(settings.get("defaults", {}).get("currency", "$"))
    usual = {
        "use_points": any(c.get("real_world_currency_per_point", 1) != 1 for c in configs),
        "real_world_currency_code": _CURRENCY_CODES.get(currency, currency),
    }
    return {
        name.upper(): list(value) if isinstance(value, tuple) else value
        for name, value in validated(OtreeSettings, usual | own)
    }


def apps_to_load(study: Path, in_use: Iterable[str]) -> list[str]:
    """Ours, and those in use that the study has. Stored sessions outlive their configs."""
    present = {folder.name for folder in app_folders(study)}
    own = [app for app in in_use if app in present]
    return list(dict.fromkeys([FIRST_APP, *game_apps(), LAST_APP, *own]))


def assigned_fields(folder: Path, owner: str) -> set[str]:
    """What an app assigns on the participant or the session, as in `participant.x = 1`."""
    trees = (ast.parse(file.read_bytes()) for file in folder.rglob("*.py"))
    return {
        node.attr
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if owner in (getattr(node.value, "attr", None), getattr(node.value, "id", None))
    }
