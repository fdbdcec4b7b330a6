"""A study's named designs, in the form of oTree's SESSION_CONFIGS."""

from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from design import Design
from design.configs import STUDY_FILE, session_configs, study_settings
from design.design import ONLINE_DEFAULTS, OTREE_KEYS
from solver.errors import InputError


class StudyDesigns(NamedTuple):
    usable: dict[str, tuple[dict[str, Any], Design]]
    left_out: dict[str, InputError]
    """Presets that the study's defaults do not fit, such as groups of four for three players."""


def study_designs(study: Path) -> StudyDesigns:
    designs, configs = StudyDesigns({}, {}), session_configs(study)
    for name, config in configs.items():
        try:
            designs.usable[name] = (config, Design.from_config(config))
        except InputError as error:
            designs.left_out[name] = error
    settings = study_settings(study)
    # A default that works nowhere is a mistake, and no mere misfit.
    unusable = [
        default
        for default in settings.get("defaults", {}).items()
        if not any(default in config.items() for config, _ in designs.usable.values())
    ]
    for name, problem in designs.left_out.items():
        if name in settings.get("sessions", {}) or any(
            d in configs[name].items() for d in unusable
        ):
            raise InputError(f"In {STUDY_FILE}, for the session config {name!r}: {problem}")
    return designs


def otree_session_configs(study: Path) -> list[dict[str, Any]]:
    configs, (designs, _) = [], study_designs(study)
    for name, (config, design) in designs.items():
        configs.append(
            {
                "name": name,
                "app_sequence": ["onboarding", *design.treatments[0].game.apps, "payout"],
                "num_demo_participants": sum(arm.group_size for arm in design.treatments),
                **config,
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
    settings = design.to_config()
    arms = settings.pop("treatments")
    varied = {key for arm in (config.get("treatments") or {}).values() for key in arm}
    automatic = dict.fromkeys(ONLINE_DEFAULTS.keys() - config.keys(), "auto")
    flat = next(iter(arms.values())) | settings | automatic
    return {
        key: value
        for key, value in flat.items()
        if isinstance(value, int | float | str) and key not in {*varied, *OTREE_KEYS, "game"}
    }
