"""Named session configs: the presets, as a study's `study.toml` changes and adds to them."""

import re
import tomllib
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from design.arms import arms_of, game_names, treatment_names, varied_in
from design.design import UNPAID, Design, is_informal
from design.games import games
from design.idle import IdleSettingWarning
from solver.errors import InputError, unknown

STUDY_FILE = "study.toml"
_SECTIONS = ("defaults", "sessions", "rooms", "otree")
_FOR_SUBJECTS = {*UNPAID, "survey"}
"""What a class, or a game between friends, takes neither from [defaults] nor from a study."""


class TypedNumber(str):
    """A decimal number as it was typed, so that money never passes through a float."""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text, parse_float=TypedNumber)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not saved as UTF-8: {error}") from None
    except RecursionError:
        raise InputError(f"{path} has lists or tables nested too deeply to be read.") from None
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text
        curly = (
            ' It has curly quotes: type straight ones (").' if re.search("[“”„‘’]", line) else ""
        )
        raise InputError(f"{path} is not TOML: {error}.{curly}") from None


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


def presets_of(study: Path | None) -> dict[str, dict[str, Any]]:
    """The session configs that come with the games. A game without any gets one of its name."""
    presets: dict[str, dict[str, Any]] = {}
    for name, game in games(study).items():
        file = game.folder / "presets.toml"
        own = read_toml(file).get("sessions", {}) if file.exists() else {name: {}}
        for preset, settings in own.items():
            if preset in presets:
                raise InputError(f"In {file}, rename {preset}: another game has a preset so named.")
            presets[preset] = {"game": name, **settings}
    return presets


def session_configs(study: Path | None = None) -> dict[str, dict[str, Any]]:
    """A session's own table beats the study's [defaults], which beat the preset it is based on."""
    presets, settings = presets_of(study), study_settings(study)
    tables = {name: {} for name in presets} | settings.get("sessions", {})
    for name, table in tables.items():
        if not re.fullmatch(r"\w+", name, re.ASCII) or not isinstance(table, dict):
            raise InputError(f"[sessions.{name}] must be a table named in letters, digits and _.")
    configs = {}
    for name in tables:
        base, own = _inherited(name, tables, presets)
        preset = presets.get(base or "", {})
        title = {} if base == name else {"display_name": name}
        defaults = _that_apply(settings.get("defaults", {}), changed(preset, own), study)
        configs[name] = changed(preset | title | defaults, own)
    return configs


def _inherited(
    name: str, tables: Mapping[str, dict[str, Any]], presets: Mapping[str, Any]
) -> tuple[str | None, dict[str, Any]]:
    """The preset that a config comes from, and all that the study's tables have changed since."""
    chain, own = [name], dict(tables[name])
    base = own.pop("based_on", name if name in presets else None)
    while base is not None and (base := str(base)) not in presets:
        if base not in tables:
            raise unknown(f"config for sessions.{chain[-1]}.based_on", base, tables)
        if base in chain:
            raise InputError(f"based_on goes in a circle: {' > '.join([*chain, base])}.")
        chain.append(base)
        earlier = {key: value for key, value in tables[base].items() if key != "display_name"}
        base = earlier.pop("based_on", None)
        own = changed(earlier, own)
    return base, own


def changed(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A config with changes, and without those of its settings that the changes outdate."""
    replaced: set[str] = set()
    for new, old in (("parts", "treatments"), ("treatments", "parts")):
        # They combine, unless both would vary the same setting.
        if new in changes and (varied_in(changes, new) & varied_in(base, old)) - {"label"}:
            replaced |= {old, "order"}
    if "parts" in changes and not changes["parts"]:
        replaced.add("order")
    if changes.get("starts") or changes.get("one_turn"):
        replaced.add("games")
    if is_informal(changes) and not is_informal(base):
        replaced |= _FOR_SUBJECTS
    return {key: value for key, value in base.items() if key not in replaced} | dict(changes)


def _that_apply(
    defaults: Mapping[str, Any], config: Mapping[str, Any], study: Path | None
) -> dict[str, Any]:
    """Leaves out the settings of other games. A name that no game has stays, to be refused."""
    if "game" in defaults:
        raise InputError(f"In {STUDY_FILE}, game belongs in a session's table, not in [defaults].")
    known = {name: game.settings for name, game in games(study).items()}
    played = [known[name] for name in game_names(config) if name in known]
    others = treatment_names(known.values()) - treatment_names(played)
    if is_informal({**defaults, **config}):
        others |= _FOR_SUBJECTS
    return {name: value for name, value in defaults.items() if name not in others}


def load_design(
    name: str, study: Path | None = None, changes: Mapping[str, Any] | None = None
) -> Design:
    """The design of a named session config.

    Parameters
    ----------
    name
        A preset, or a table `[sessions.NAME]` of the study.
    study
        The study's folder, with its `study.toml` and its own games and apps.
    changes
        Settings that replace the config's.

    Examples
    --------
    >>> load_design("two_players", changes={"goal": 50}).treatments[0].label
    'free-roll, 2 players to 50'
    """
    configs = session_configs(study)
    if name not in configs:
        raise unknown("session config", name, configs)
    design = Design.from_config(changed(configs[name], changes or {}), study)
    for sentence in design.idle_settings({*own_names(name, study), *(changes or {})}):
        warnings.warn(sentence, IdleSettingWarning, stacklevel=2)
    return design.with_chosen_starts()


def own_names(name: str, study: Path | None) -> set[str]:
    """The settings that the study has made for this config, and not by [defaults] for all."""
    tables = study_settings(study).get("sessions", {})
    own = _inherited(name, tables, presets_of(study))[1] if name in tables else {}
    arms = arms_of(own) if own.keys() & {"parts", "treatments"} else []
    return {*own, *(key for arm in arms for key in arm)}
