"""From a config's flat settings, and its `treatments` or `parts`, to a list of treatments."""

from collections.abc import Collection, Iterable, Mapping, Sequence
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
    if not isinstance(parts or [], list | tuple) or not all(
        isinstance(p, Mapping) for p in parts or ()
    ):
        raise InputError("Bad setting parts: it must be a list of tables of settings.")
    arms = treatments or {"": {}}
    if not isinstance(arms, Mapping) or not all(isinstance(a, Mapping) for a in arms.values()):
        raise InputError("Bad setting treatments: it must map each label to a table of settings.")
    for arm in arms.values():
        if "label" in arm:
            raise InputError("Bad setting label: a treatment's label is its name in treatments.")
    if not parts:
        return [{**arm, "label": label or config.get("label", "")} for label, arm in arms.items()]
    listed = [_part(part, parts[:place]) for place, part in enumerate(parts)]
    if not treatments:
        return listed
    return [_crossed(label, arm, part) for label, arm in arms.items() for part in listed]


def varied_in(config: Config, setting: str) -> set[str]:
    """The settings in which a config's `treatments`, or its `parts`, differ."""
    arms = arms_of({setting: config.get(setting)})
    return {name for arm in arms for name, value in arm.items() if name != "paid_games" or value}


def _part(part: Config, earlier: Sequence[Config]) -> Config:
    """One that is chosen has the settings of the first on offer, until the choice is made."""
    offers = part.get("choose_between", ())
    if not isinstance(offers, list | tuple):
        raise InputError("Bad setting choose_between: it must list the labels of two parts.")
    first = next((other for other in earlier if other.get("label") in offers[:1]), {})
    return {"paid_games": 0, **first, "label": "choice" if offers else "", **part}


def _crossed(label: str, arm: Config, part: Config) -> Config:
    if not part["label"]:
        raise InputError("Bad setting parts: beside treatments, each part needs a label.")
    for name in arm.keys() & varied_in({"parts": [{**part, "choose_between": ()}]}, "parts"):
        raise InputError(f"Bad setting {name}: vary it between treatments or parts, not both.")
    offers = [f"{label}, {offer}" for offer in part.get("choose_between", ())]
    named = {"label": f"{label}, {part['label']}", "between": label, "choose_between": offers}
    return {**part, **arm, **named}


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
