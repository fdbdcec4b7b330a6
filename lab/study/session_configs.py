"""A study's named designs, in the form of oTree's SESSION_CONFIGS."""

from collections.abc import Mapping
from contextlib import closing
from html import escape
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from design import Design
from design.arms import arms_of, game_names, treatment_names
from design.configs import STUDY_FILE, TypedNumber, session_configs, study_settings
from design.design import ONLINE_DEFAULTS, OTREE_KEYS
from design.games import games
from lab.record.store import Store
from lab.study.app_settings import for_apps
from solver.errors import InputError


class StudyDesigns(NamedTuple):
    usable: dict[str, tuple[dict[str, Any], Design]]
    left_out: dict[str, InputError]
    """Presets that the study's defaults do not fit, such as groups of four for three players, and
    configs of a game that the study has played and whose code has gone."""


def study_designs(study: Path) -> StudyDesigns:
    designs, configs = StudyDesigns({}, {}), session_configs(study)
    for name, config in configs.items():
        try:
            design = Design.from_config(config, study)
            check_otree_pay(config, design)
            designs.usable[name] = (config, design)
        except InputError as error:
            designs.left_out[name] = error
    settings = study_settings(study)
    # Refuse a default that fits no session config.
    unusable = [
        default
        for default in settings.get("defaults", {}).items()
        if not any(default in config.items() for config, _ in designs.usable.values())
    ]
    gone = _games_played(study) - set(games(study)) if designs.left_out else set()
    for name, problem in designs.left_out.items():
        if gone & game_names(configs[name]):
            continue
        if name in settings.get("sessions", {}) or any(
            d in configs[name].items() for d in unusable
        ):
            raise InputError(f"In {STUDY_FILE}, for the session config {name!r}: {problem}")
    return designs


def _games_played(study: Path) -> set[str]:
    try:
        with closing(Store.of_study(study)) as store:
            return {n for e in store.of_kind("created") for n in game_names(e.data["design"])}
    except InputError:
        # A new study has no record yet.
        return set()


def check_otree_pay(config: Mapping[str, Any], design: Design) -> None:
    """oTree's pay settings would be ignored, except for the rate at which own apps' points pay."""
    try:
        fee = float(config.get("participation_fee", 0))
        rate = float(config.get("real_world_currency_per_point", 1))
    except (TypeError, ValueError):
        raise InputError(
            "participation_fee and real_world_currency_per_point are numbers."
        ) from None
    if fee or (rate != 1 and not design.apps.own):
        raise InputError("Set show_up_fee and prize, in place of oTree's own pay settings.")
    if not 0 < rate < inf:
        raise InputError(f"Bad setting real_world_currency_per_point = {rate}: it must be above 0.")


def otree_session_configs(study: Path) -> list[dict[str, Any]]:
    configs, (designs, _) = [], study_designs(study)
    for name, (config, design) in designs.items():
        configs.append(
            {
                "name": name,
                "num_demo_participants": design.block_size,
                **_plain(config, design),
                "app_sequence": list(design.app_sequence),
                **_editable(design, config),
                # oTree's templates do not escape.
                "display_name": escape(str(config.get("display_name", name))),
            }
        )
    return configs


def _editable(design: Design, config: dict[str, Any]) -> dict[str, Any]:
    """Every simple setting, so that oTree's form for a new session offers it.

    The form reads an entry as the type of its default, so `prize = 1` must reach it as text.
    """
    settings, arms = design.to_config(), [arm.to_config() for arm in design.treatments]
    shared = {key: value for arm in arms for key, value in arm.items()}
    varied = {key for arm in arms for key in arm if arm[key] != shared[key]}
    varied |= {key for arm in arms_of(config) for key in arm} - (
        {"label", "paid_games"} if design.parts else {"label"}
    )
    automatic = dict.fromkeys(ONLINE_DEFAULTS.keys() - config.keys(), "auto")
    hidden = {
        *varied,
        *OTREE_KEYS,
        "game",
        "label",
        "between",
        *([] if design.parts else ["order"]),
    }
    return {
        key: value
        for key, value in (shared | settings | automatic).items()
        if isinstance(value, int | float | str) and key not in hidden
    }


def _plain(config: dict[str, Any], design: Design) -> dict[str, Any]:
    """Our own decimal numbers stay text. Those of oTree and of a study's apps become floats."""

    def as_text(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: as_text(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(as_text, value))
        return str(value) if isinstance(value, TypedNumber) else value

    ours = {*Design.model_fields, *treatment_names(type(arm.game) for arm in design.treatments)}
    return {key: (as_text if key in ours else for_apps)(value) for key, value in config.items()}
