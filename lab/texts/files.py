"""The default text files, and a study's versions of them in its `texts` folder."""

from copy import deepcopy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from design.configs import read_toml
from design.games import games
from solver.errors import InputError, unknown

TEXTS_FOLDER = "texts"
_OPEN_SECTIONS = ("instructions", "quiz", "computer", "needs")
"""A study may add entries to these. Elsewhere, an unknown name is a typing error."""
_RETIRED = {"entry": ("preview_title", "preview"), "game": ("needs_javascript",)}
"""Texts that no page shows, but that a study's own copy of a file may hold."""
_PARTS = {
    "instructions": ("text", "when"),
    "quiz": ("text", "when", "choices", "answer", "explanation"),
}


@cache
def default_files() -> dict[str, Path]:
    """By name: the common texts, those that a game's apps share, and each app's own."""
    files = {path.stem: path for path in Path(__file__).parent.glob("*.toml")}
    for game in games().values():
        files[game.name] = game.folder / "texts.toml"
        for app in game.settings.apps:
            # Found without importing the app, which would load oTree.
            spec = find_spec(app)
            if spec and spec.origin:
                files[app] = Path(spec.origin).with_name("texts.toml")
    return {name: path for name, path in files.items() if path.exists()}


def text_file(name: str, study: Path | None, default: Path | None = None) -> dict[str, Any]:
    """The default file with the study's version laid over it, entry by entry."""
    default = default or default_files().get(name)
    texts = (
        deepcopy(_default_texts(default, default.stat().st_mtime_ns))
        if default and default.exists()
        else {}
    )
    own = study / TEXTS_FOLDER / f"{name}.toml" if study else None
    if own is None or not own.exists():
        return texts
    for section, entries in read_toml(own).items():
        if section not in texts and section not in _OPEN_SECTIONS:
            raise unknown(f"section in {own}:", section, texts)
        if not isinstance(entries, dict):
            raise InputError(f"In {own}, {section} must be a table: [{section}].")
        defaults = texts.setdefault(section, {})
        for key, entry in entries.items():
            if key in _RETIRED.get(section, ()):
                continue
            if key not in defaults and section not in _OPEN_SECTIONS:
                raise unknown(f"text in [{section}] of {own}:", key, defaults)
            defaults[key] = _laid_over(
                defaults.get(key), entry, section, f"{section}.{key} in {own}"
            )
    return texts


@cache
def _default_texts(file: Path, _changed: int) -> dict[str, Any]:
    return read_toml(file)


def _laid_over(default: Any, entry: Any, section: str, where: str) -> Any:
    if section in _PARTS:
        entry = {**(default or {}), **entry} if isinstance(entry, dict) else {}
        if not isinstance(entry.get("text"), str) or not isinstance(entry.get("when", {}), dict):
            raise InputError(f"{where} must be a table with a text, and `when` a table too.")
        for key in entry.keys() - _PARTS[section]:
            raise unknown(f"part of {where}:", key, _PARTS[section])
    elif not isinstance(entry, str):
        raise InputError(f"{where} must be text in quotes.")
    return entry
