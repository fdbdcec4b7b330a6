"""Fills the texts with a design's numbers, and keeps the paragraphs that apply to it."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from design import Design, Treatment
from design.games import type_of
from design.games.missing import MissingGame
from lab.quiz import whole_number
from lab.texts.files import text_file
from lab.texts.fitting import fitted_file, without_unmet
from solver.errors import InputError, unknown

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# As in "Teilnehmer*innen". Two of them would turn the words between into italics.
_GENDER_STAR = re.compile(r"(?<=[^\W\d_])\*(?=[a-zäöü])")
_RIGHT_TO_LEFT = ("ar", "ckb", "dv", "fa", "he", "iw", "ps", "sd", "ug", "ur", "yi")
# Raw HTML in a text is shown as text.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


def resolve(design: Design, treatment: Treatment, study: Path | None) -> dict[str, Any]:
    """One treatment's texts, by section. Placeholders that only a page can fill are left in."""
    texts, defaults = _layers(design, treatment, study), _layers(design, treatment, None)
    facts = _facts(design, treatment, texts)
    texts = without_unmet(texts, facts)
    shared = _shared_facts(design, study) if design.treatments[1:] else facts
    general = _design_facts(design, treatment, texts).keys()
    resolved: dict[str, Any] = {"questions": _survey(design, facts, texts)}
    for section, entries in texts.items():
        if section not in ("instructions", "quiz", "computer"):
            known = shared if section in ("consent", "entry") else facts
            # A game may have a setting called "points", yet that blank is the earnings page's.
            left = _common_blanks(section) - general
            known = {name: value for name, value in known.items() if name not in left}
            resolved[section] = {
                key: _filled(text, known, f"{section}.{key}", defaults[section][key])
                for key, text in entries.items()
            }
    resolved["instructions"] = _paragraphs(texts["instructions"], facts)
    if design.parts and facts["opponent"] == "people":
        later = _paragraphs(texts["instructions"], facts | {"opponent": "stand_ins"})
        resolved["instructions_with_stand_in"] = later
    resolved["quiz"] = {
        name: _question(question, facts, f"quiz.{name}")
        for name, question in _that_apply(texts["quiz"], facts).items()
    }
    return resolved


def rules_of(design: Design, treatment: Treatment) -> str:
    """The game's own paragraphs of the instructions, without those that every game has."""
    texts, common = _layers(design, treatment, None), text_file("common", None)["instructions"]
    facts = _facts(design, treatment, texts)
    instructions = without_unmet(texts, facts)["instructions"]
    return _paragraphs({k: entry for k, entry in instructions.items() if k not in common}, facts)


def default_texts(design: Design, treatment: Treatment) -> dict[str, Any]:
    """Today's texts without a study's rewording. A game that has gone has the common ones."""
    if isinstance(treatment.game, MissingGame):
        return text_file("common", None)
    return resolve(design, treatment, None)


def check_texts(designs: Iterable[Design], study: Path) -> None:
    """Raises InputError for a slip in the study's texts, before any subject meets it."""
    arms = [(design, treatment) for design in designs for treatment in design.treatments]
    labels = sorted({treatment.label for _, treatment in arms})
    for design, treatment in arms:
        for label in (label for question in design.survey for label in question.treatments):
            if label not in labels:
                raise unknown("treatment in a survey question:", label, labels)
        resolve(design, treatment, study)
        texts = _layers(design, treatment, study)
        for entry in (*texts["instructions"].values(), *texts["quiz"].values()):
            # A mistyped label would silently drop the very words that make the treatment.
            for label in _listed(entry.get("when", {}).get("treatment", [])):
                if label not in labels:
                    raise unknown("treatment in a text's `when`:", str(label), labels)


def fill(text: str, values: Mapping[str, Any]) -> str:
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


@lru_cache(maxsize=256)
def to_html(markdown: str) -> str:
    return str(_MARKDOWN.render(_GENDER_STAR.sub(r"\\*", markdown)))


def money(amount: Decimal, design: Design, words: Mapping[str, str]) -> str:
    """In the design's decimals, and more for a rate. `words` is the section [common]."""
    whole, _, part = f"{abs(amount):f}".partition(".")
    part = part.rstrip("0").ljust(design.decimals, "0")
    number = whole + (words["decimal_mark"] + part if part else "")
    return "−" * (amount < 0) + fill(
        words["money"], {"currency": design.currency, "amount": number}
    )


def direction(language: str) -> str:
    return "rtl" if re.split("[-_]", language.lower())[0] in _RIGHT_TO_LEFT else "ltr"


def _shared_facts(design: Design, study: Path | None) -> dict[str, Any]:
    """What holds before a person has a treatment. A fact that differs lists all its values."""
    values: dict[str, dict[str, None]] = {}
    for treatment in design.treatments:
        texts = _layers(design, treatment, study)
        for name, value in _facts(design, treatment, texts).items():
            values.setdefault(name, {})[str(value)] = None
    return {name: texts["common"]["either"].join(each) for name, each in values.items()}


def _survey(design: Design, facts: Mapping[str, Any], texts: Mapping[str, Any]) -> dict[str, Any]:
    """Each question's words. A brace that names no fact stays as it was typed."""
    return {
        question.name: {
            "text": fill(question.text, facts),
            "choices": [fill(choice, facts) for choice in question.choices],
            "reward": money(question.reward, design, texts["common"]) if question.reward else "",
        }
        for question in design.survey
    }


def _layers(design: Design, treatment: Treatment, study: Path | None) -> dict[str, Any]:
    """The app's paragraphs and questions come first, then its game's, then the common ones."""
    texts: dict[str, Any] = {"board": {}}
    game = treatment.game
    own = type_of(game).folder / "texts.toml"
    for name, default in ((game.app, None), (game.name, own), ("common", None)):
        for section, entries in fitted_file(design, treatment, name, study, default).items():
            for key, entry in entries.items():
                # An entry that replaces a common one takes its place in the order.
                known = texts.setdefault(section, {})
                known[key] = known.pop(key, entry)
    return texts


@cache
def _common_blanks(section: str) -> set[str]:
    return set(_PLACEHOLDER.findall(str(text_file("common", None).get(section))))


def _facts(design: Design, treatment: Treatment, texts: Mapping[str, Any]) -> dict[str, Any]:
    facts = treatment.game.facts() | _design_facts(design, treatment, texts)
    style = texts["computer"].get(treatment.computer, texts["computer"]["other"])
    return facts | {"computer_style": _filled(style, facts, "computer")}


def _design_facts(design: Design, treatment: Treatment, texts: Mapping[str, Any]) -> dict[str, Any]:
    game = treatment.game
    amounts = {
        "prize": treatment.prize,
        "point_value": treatment.point_value,
        "show_up_fee": design.show_up_fee,
        "waiting_pay": design.waiting_pay,
        "budget": treatment.budget,
    }
    parts = design.played_with(treatment)
    opponent = "finisher" if game.finisher else treatment.opponent
    hurried = any(part.turn_seconds for part in parts) or (parts[1:] and design.lobby_seconds)
    one_table = treatment.group_size == treatment.people_per_game
    return {
        **{name: money(value, design, texts["common"]) for name, value in amounts.items()},
        "currency": design.currency,
        "platform": design.platform,
        "online": design.online,
        "credit": design.platform == "sona",
        "class": design.is_class,
        "study": design.is_study,
        "consent": design.asks_consent,
        "onboarding": design.onboarding,
        "paid": design.paid,
        "stand_in": bool(hurried),
        "treatment": treatment.label,
        "players": game.rules.players,
        "rivals": game.rules.players - 1,
        "opponent": opponent if game.rules.players > 1 else "nobody",
        "in_group": design.group_size(treatment) > 1,
        "show_winner": treatment.show_winner,
        "choice": bool(treatment.choose_between),
        "screening": design.screens and design.asks_consent,
        "between": treatment.between,
        "partners": "fixed" if one_table else treatment.partners,
        "games": treatment.games,
        "practice_games": treatment.practice_games,
        "practice": design.onboarding and treatment.practice_games > 0,
        "paid_for": "score" if treatment.pays_by_score else "winning",
        "paid_games": design.paid_games or treatment.paid_games or treatment.games,
        # Neither true nor false where one draw covers all parts, which has its own paragraph.
        "all_paid": None if design.paid_games else treatment.paid_games in (0, treatment.games),
        "drawn_from_all_parts": design.paid_games > 0,
        "in_parts": len(design.sequences[0]) > 1,
        "parts": len(design.sequences[0]),
        "all_games": sum(part.games for part in parts),
        "capped_wait": design.lobby_seconds > 0,
        "lobby_minutes": f"{design.lobby_seconds / 60:.3g}",
        "paid_waiting": design.waiting_pay > 0,
        "clock": treatment.turn_seconds > 0,
        "turn_seconds": treatment.turn_seconds,
        "max_timeouts": design.max_timeouts,
        "quiz_tries": design.quiz_tries,
        "computer": treatment.computer,
    }


def _that_apply(entries: Mapping[str, Any], facts: Mapping[str, Any]) -> dict[str, Any]:
    def holds(fact: str, wanted: Any) -> bool:
        if fact not in facts:
            raise unknown("fact in a text's `when`:", fact, facts)
        return facts[fact] in _listed(wanted)

    return {
        name: entry
        for name, entry in entries.items()
        if entry["text"] and all(holds(*test) for test in entry.get("when", {}).items())
    }


def _paragraphs(entries: Mapping[str, Any], facts: Mapping[str, Any]) -> str:
    return "\n\n".join(
        _filled(paragraph["text"].strip(), facts, f"instructions.{name}")
        for name, paragraph in _that_apply(entries, facts).items()
    )


def _listed(wanted: Any) -> list[Any]:
    return wanted if isinstance(wanted, list) else [wanted]


def _question(question: Mapping[str, Any], facts: Mapping[str, Any], where: str) -> dict[str, Any]:
    choices = question.get("choices", [])
    answer = whole_number(_filled(str(question.get("answer", "")), facts, where))
    if (
        answer is None
        or not isinstance(choices, list)
        or (choices and not 0 < answer <= len(choices))
    ):
        raise InputError(
            f"{where} needs an answer: a whole number, or the place of the right one in `choices`."
        )
    return {
        "text": _filled(question["text"], facts, where),
        "choices": [_filled(str(choice), facts, where) for choice in choices],
        "answer": answer,
        "explanation": _filled(str(question.get("explanation", "")), facts, where),
    }


def _filled(text: str, facts: Mapping[str, Any], where: str, default: str = "") -> str:
    known = {*facts, *_PLACEHOLDER.findall(default)}
    for name in _PLACEHOLDER.findall(text):
        if name not in known:
            raise unknown(f"placeholder in the text {where}:", name, sorted(known))
    return fill(text, facts)
