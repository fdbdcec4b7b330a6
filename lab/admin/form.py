"""The form for a new session. Its fields, choices, limits and help are those of the settings."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from design import Design, Treatment
from design.arms import arms_of, treatment_names
from design.configs import changed
from design.design import ONLINE_DEFAULTS, OTREE_KEYS
from design.fields import Settings
from design.games import GameSettings
from design.outcome import Outcome
from lab.admin.words import label_of
from solver.errors import InputError

Config = Mapping[str, Any]
Kind = Literal["text", "whole", "decimal", "switch", "choice"]

CODES = "completion_codes"

_PAY = {"currency", "show_up_fee", "prize", "point_value", "paid_games", "waiting_pay", "round_to"}
_SECTIONS = _SESSION, _CODES, _GAME, _MATCHING, _MONEY, _OWN_APPS = (
    "The session",
    "Completion codes",
    "The game",
    "Games and matching",
    "Pay",
    "The study's own apps",
)
_BLAMED = re.compile(r"Bad setting (\w+)(?: = .*?)?: (.*?)(?= Bad setting |$)", re.DOTALL)


class Field(NamedTuple):
    name: str
    value: str
    section: str
    label: str
    help: str = ""
    kind: Kind = "text"
    choices: tuple[str, ...] = ()
    """Of a text, these are only suggestions."""


class CheckedForm(NamedTuple):
    design: Design
    """With the config's own value in place of each faulty one."""
    changes: dict[str, Any]
    errors: dict[str, str]


def fields_of(config: Config, design: Design) -> list[Field]:
    """`config` is oTree's, which holds every simple setting that the treatments share."""
    games = list(dict.fromkeys(type(arm.game) for arm in design.treatments))
    models: list[tuple[type[Settings], str]]
    models = [(Design, _SESSION), *((game, _GAME) for game in games), (Treatment, _MATCHING)]
    known: dict[str, tuple[FieldInfo, str]] = {}
    for model, section in models:
        for name, info in model.model_fields.items():
            known.setdefault(name, (info, _MONEY if name in _PAY else section))
    if not design.parts:
        # Without parts, only the treatment's setting of this name has a meaning.
        known["paid_games"] = (Treatment.model_fields["paid_games"], known["paid_games"][1])
    values = _simple_values(config, design)
    fields = [
        _field(name, values[name], info, section, games)
        for name, (info, section) in known.items()
        if name in values
    ]
    own = [name for name in values if name not in known]
    fields += [_own_field(name, values[name]) for name in own]
    fields += _code_fields(design)
    return sorted(
        fields, key=lambda field: (_SECTIONS.index(field.section), field.kind == "switch")
    )


def check(config: Config, typed: Mapping[str, str], study: Path) -> CheckedForm:
    """A design stops at its first faults, so each faulty entry is put aside to find the next."""
    design = Design.from_config(config, study)
    changes = _changes(config, design, typed)
    errors = {
        name: "Input should be " + ("a whole number." if type(usual) is int else "a number.")
        for name, usual in config.items()
        if name in changes and _is_own(name, design) and type(changes[name]) is not type(usual)
    }
    while error := _error(config, changes, study):
        named = _BLAMED.findall(error) if _BLAMED.match(error) else []
        blamed = {name: why for name, why in named if name in changes}
        for name, why in (blamed or {_culprit(config, changes, error, study): error}).items():
            errors[name] = why[0].upper() + why[1:]
            del changes[name]
    return CheckedForm(Design.from_config(changed(config, changes), study), changes, errors)


def differences(design: Design) -> dict[str, list[str]]:
    """For each setting in which the treatments differ, its value in each."""
    arms = [arm.to_config() for arm in design.treatments]
    names = dict.fromkeys(name for arm in arms for name in arm if name not in ("label", "between"))
    rows = {label_of(name): [_text(arm.get(name, "")) for arm in arms] for name in names}
    return {label: values for label, values in rows.items() if len(set(values)) > 1}


def _simple_values(config: Config, design: Design) -> dict[str, Any]:
    per_arm = {name for arm in arms_of(config) for name in arm} - {"label", "paid_games"}
    hidden = {*OTREE_KEYS, *per_arm, "game", "label", "between"}
    values = {
        name: value
        for name, value in config.items()
        if isinstance(value, int | float | str) and name not in hidden
    }
    named = config.get("treatments") or design.parts
    return values if named else values | {"label": config.get("label", "")}


def _field(
    name: str, value: Any, info: FieldInfo, section: str, games: list[type[GameSettings]]
) -> Field:
    help_text = (info.description or "").replace("`", "")
    field = Field(name, _text(value), section, label_of(name), help_text)
    if info.annotation is bool:
        return field._replace(kind="switch")
    if get_origin(info.annotation) is Literal:
        # MTurk has closed, and only stored sessions still have it.
        choices = (str(choice) for choice in get_args(info.annotation) if choice != "mturk")
        return field._replace(kind="choice", choices=tuple(choices))
    if name == "computer":
        return field._replace(choices=tuple(c for game in games for c in game.computers))
    if name == "label":
        return field._replace(help=f"{help_text} Left empty, it follows from the game.")
    if name in ONLINE_DEFAULTS:
        usual = f"Left empty, it is {info.default} in the lab and {ONLINE_DEFAULTS[name]} online."
        field = field._replace(value=field.value.replace("auto", ""), help=f"{help_text} {usual}")
    if info.annotation is int:
        return field._replace(kind="whole", help=f"{field.help} {_limits(info)}".strip())
    return field._replace(kind="decimal") if info.annotation in (Decimal, float) else field


def _own_field(name: str, value: Any) -> Field:
    field = Field(name, _text(value), _OWN_APPS, label_of(name))
    kinds: dict[type, Kind] = {bool: "switch", int: "whole", float: "decimal"}
    return field._replace(kind=kinds.get(type(value), "text"))


def _limits(info: FieldInfo) -> str:
    limits = {k: getattr(m, k) for m in info.metadata for k in ("ge", "le") if hasattr(m, k)}
    return "From {ge:,} to {le:,}.".format(**limits) if len(limits) == 2 else ""


def _code_fields(design: Design) -> Iterator[Field]:
    for outcome in Outcome:
        if outcome != Outcome.UNFINISHED:
            code = design.completion_codes.get(outcome, "")
            yield Field(f"{CODES}.{outcome}", code, _CODES, label_of(outcome))


def _changes(config: Config, design: Design, typed: Mapping[str, str]) -> dict[str, Any]:
    fields = fields_of(config, design)
    entries = {field.name: typed.get(field.name, field.value) for field in fields}
    changes: dict[str, Any] = {}
    for field in fields:
        text = entries[field.name]
        if text == field.value:
            continue
        if field.name.startswith(CODES):
            codes = (item for item in entries.items() if item[0].startswith(CODES))
            changes[CODES] = {name.partition(".")[2]: code for name, code in codes if code}
        elif field.name in ONLINE_DEFAULTS:
            changes[field.name] = text or "auto"
        else:
            changes[field.name] = _typed_as(config.get(field.name), text)
    return changes


def _typed_as(usual: Any, text: str) -> Any:
    """A study's own app expects the type that its setting has in study.toml."""
    if isinstance(usual, bool):
        return {"true": True, "false": False}.get(text.lower(), text)
    if isinstance(usual, int | float):
        with suppress(ValueError):
            return type(usual)(text)
    return text


def _is_own(name: str, design: Design) -> bool:
    """Whether it is a setting of the study's own apps, which no design checks."""
    ours = treatment_names(type(arm.game) for arm in design.treatments)
    return name not in {*ours, *Design.model_fields}


def _error(config: Config, changes: Config, study: Path) -> str:
    try:
        Design.from_config(changed(config, changes), study)
    except InputError as error:
        return str(error)
    return ""


def _culprit(config: Config, changes: Config, error: str, study: Path) -> str:
    """For an error that names no changed setting: the last change without which it goes."""
    for name in reversed(list(changes)):
        if _error(config, {k: v for k, v in changes.items() if k != name}, study) != error:
            return name
    return next(iter(changes))


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
