"""Fits the texts to a design, so that none speaks of pay, a study or a quiz that it lacks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from design import Design, Treatment
from lab.texts.files import text_file
from solver.errors import unknown


def fitted_file(
    design: Design, treatment: Treatment, name: str, study: Path | None, default: Path | None
) -> dict[str, Any]:
    """A text file in which a variant, such as `cap_unpaid`, has taken the place of its text.

    A study that has reworded a text, and not its variant, keeps its own words.
    """
    # Where several apply, the last wins.
    suits = {
        "_no_fee": not design.show_up_fee,
        "_unpaid": not design.paid,
        "_credit": design.platform == "sona",
        "_informal": not design.is_study,
        "_class": design.is_class,
        "_alone": treatment.game.seats == 1,
        "_turns": bool(treatment.game.finisher),
    }
    texts, ours = text_file(name, study, default), text_file(name, None, default)
    for section, usual in ours.items():
        entries = texts[section]
        reworded = {key for key in usual if _words(entries[key]) != _words(usual[key])}
        for ending, applies in suits.items():
            for key in [key for key in usual if key + ending in usual]:
                variant = entries.pop(key + ending)
                if applies and (key not in reworded or key + ending in reworded):
                    entries[key] = variant if isinstance(variant, str) else entries[key] | variant
    return texts


def without_unmet(texts: Mapping[str, Any], facts: Mapping[str, Any]) -> dict[str, Any]:
    """Empties each text or section for which [needs] names a fact that does not hold."""
    kept = {section: dict(entries) for section, entries in texts.items() if section != "needs"}
    for name, fact in texts["needs"].items():
        section, _, key = name.partition(".")
        if fact and fact not in facts:
            raise unknown("fact in [needs]:", fact, facts)
        if section not in kept:
            raise unknown("section in [needs]:", section, kept)
        if not fact or facts[fact]:
            continue
        entries = kept[section]
        for unmet in entries.keys() & {key} if key else entries:
            entries[unmet] = "" if isinstance(entries[unmet], str) else {"text": ""}
    return kept


def _words(entry: Any) -> Any:
    return entry if isinstance(entry, str) else entry["text"]
