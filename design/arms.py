"""From a config's flat settings, and its `treatments` or `parts`, to a list of treatments."""

from collections.abc import Collection, Iterable, Mapping
from math import lcm
from pathlib import Path
from typing import Any

from design.fields import validated
from design.games import GameSettings, games
from design.games.missing import MissingGame
from design.treatment import Treatment
from solver.errors import InputError, unknown

Config = Mapping[str, Any]


def arms_of(config: Config) -> list[Config]:
    """For each treatment or part, the settings in which it differs from the session."""
    treatments, parts = config.get("treatments"), config.get("parts")
    if not isinstance(config.get("label", ""), str):
        raise InputError(f"Bad setting label = {config['label']!r}: it must be text in quotes.")
    if treatments and parts:
        raise InputError(
            "A config has either treatments, of which a person meets one, or parts, which each "
            "person goes through. For both, run a session of parts for each treatment."
        )
    if parts:
        if not isinstance(parts, list | tuple) or not all(isinstance(p, Mapping) for p in parts):
            raise InputError("Bad setting parts: it must be a list of tables of settings.")
        return [{"label": "", "paid_games": 0, **part} for part in parts]
    arms = treatments or {"": {}}
    if not isinstance(arms, Mapping) or not all(isinstance(a, Mapping) for a in arms.values()):
        raise InputError("Bad setting treatments: it must map each label to a table of settings.")
    for arm in arms.values():
        if "label" in arm:
            raise InputError("Bad setting label: a treatment's label is its name in treatments.")
    return [{**arm, "label": label or config.get("label", "")} for label, arm in arms.items()]


def game_names(config: Config) -> set[str]:
    return {_game_name({**config, **arm}) for arm in arms_of(config)}


def game_of(config: Config, study: Path | None = None) -> type[GameSettings]:
    """A fault in a study's own game cannot keep the installed ones from being found."""
    name = _game_name(config)
    known = games() if name in games() else games(study)
    if name not in known:
        raise unknown("game", name, known)
    return known[name].settings


def _game_name(config: Config) -> str:
    return str(config.get("game", next(iter(games())))).strip().lower()


def treatment_names(played: Iterable[type[GameSettings]]) -> set[str]:
    return {*Treatment.model_fields, *(name for game in played for name in game.model_fields)}


def check_names(settings: Config, known: Collection[str], others: Collection[str] = ()) -> None:
    for name in settings:
        if name not in known and name not in others:
            raise unknown("setting", name, sorted(known))


def new_treatment(config: Config, arm: Config, study: Path | None) -> Treatment:
    settings = {**config, **arm}
    game = game_of(settings, study)
    check_names(arm, treatment_names([game]))
    return Treatment.from_settings(validated(game, settings), settings)


def stored_treatment(config: Config, arm: Config, study: Path | None) -> Treatment:
    """A treatment that was played opens even if its game has since gone or changed."""
    try:
        return new_treatment(config, arm, study)
    except InputError as error:
        own = {name: value for name, value in arm.items() if name not in Treatment.model_fields}
        name = arm.get("game", config["game"])
        problem = f"The code of the game {name!r} is missing, or has changed. {error}"
        missing = MissingGame(stored={"game": name, **own}, problem=problem)
        return Treatment.from_settings(missing, {**config, **arm})


def in_one_group(parts: list[Treatment]) -> list[Treatment]:
    """The parts with one size of matching group, since a group stays together for them all."""
    sizes = {part.matching_group for part in parts} - {0}
    if len(sizes) > 1:
        raise InputError("Bad setting matching_group: all parts must have the same one.")
    size = sizes.pop() if sizes else lcm(*(part.people_per_game for part in parts))
    return [
        part
        if part.group_size == size or part.people_per_game == 1
        else validated(Treatment, {**dict(part), "matching_group": size})
        for part in parts
    ]
