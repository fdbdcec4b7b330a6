"""Named session configs: the presets, as a study's `study.toml` changes and adds to them."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from design.design import Design, game_of, setting_names
from design.fields import word
from design.games import GAMES
from solver.errors import InputError, unknown

STUDY_FILE = "study.toml"
_SECTIONS = ("defaults", "sessions", "rooms")
_FOR_SUBJECTS = {"show_up_fee", "prize", "waiting_pay", "survey"}
"""Defaults that a game between friends does not take."""


def read_toml(path: Path) -> dict[str, Any]:
    """Decimal numbers stay text, so that money never passes through a float."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=str)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML saved as UTF-8: {error}") from None


def study_settings(study: Path | None) -> dict[str, Any]:
    if study is None or not (study / STUDY_FILE).exists():
        return {}
    settings = read_toml(study / STUDY_FILE)
    for section, content in settings.items():
        if section not in _SECTIONS:
            raise unknown(f"section of {STUDY_FILE}", section, _SECTIONS)
        if not isinstance(content, dict):
            raise InputError(f"In {STUDY_FILE}, {section} must be a table: [{section}].")
    return settings


def session_configs(study: Path | None = None) -> dict[str, dict[str, Any]]:
    """A session's own table beats the study's [defaults], which beat the preset it is based on."""
    presets = read_toml(Path(__file__).with_name("presets.toml"))["sessions"]
    settings = study_settings(study)
    configs = {}
    for name, own in ({name: {} for name in presets} | settings.get("sessions", {})).items():
        if not re.fullmatch(r"\w+", name, re.ASCII) or not isinstance(own, dict):
            raise InputError(f"[sessions.{name}] must be a table named in letters, digits and _.")
        own = dict(own)
        base = own.pop("based_on", name if name in presets else None)
        if base is not None and str(base) not in presets:
            raise unknown(f"preset for sessions.{name}.based_on", str(base), presets)
        title = {} if base == name else {"display_name": name}
        preset = presets.get(base, {})
        defaults = _that_apply(settings.get("defaults", {}), preset | own)
        configs[name] = preset | title | defaults | own
    return configs


def _that_apply(defaults: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out the settings of other games. A name that no game has stays, to be refused."""
    if "game" in defaults:
        raise InputError(f"In {STUDY_FILE}, game belongs in a session's table, not in [defaults].")
    others = set().union(*map(setting_names, GAMES.values())) - setting_names(game_of(config))
    if word(config.get("platform")) == "friends":
        others |= _FOR_SUBJECTS
    return {name: value for name, value in defaults.items() if name not in others}


def load_design(
    name: str, study: Path | None = None, changes: Mapping[str, Any] | None = None
) -> Design:
    """The design of a named session config, with `changes` to its settings."""
    configs = session_configs(study)
    if name not in configs:
        raise unknown("session config", name, configs)
    return Design.from_config({**configs[name], **(changes or {})})
