"""Finds the settings that do nothing in a design, so that a researcher is not misled by them."""

from collections.abc import Iterator, Sequence
from typing import Any

from design.fields import Settings
from design.treatment import Treatment


class IdleSettingWarning(UserWarning):
    """A setting that does nothing in its design."""


def idle_settings(design: Settings, treatments: Sequence[Treatment]) -> dict[str, str]:
    """By name. A setting that serves one of the treatments that have it is not idle."""
    session = dict(design)
    found = {
        name: reason
        for name, is_idle, reason in _of_session(session, treatments)
        if is_idle and _is_changed(design, name)
    }
    for treatment in treatments:
        for name, reason in _of_treatment(treatment, session).items():
            value = _values(treatment)[name]
            alike = [other for other in treatments if _values(other).get(name) == value]
            owner = treatment if name in Treatment.model_fields else treatment.game
            if _is_changed(owner, name) and all(name in _of_treatment(t, session) for t in alike):
                found[name] = reason
    sentences = {
        n: f"The setting {n} does nothing here: {why.rstrip('.')}." for n, why in found.items()
    }
    if session["platform"] == "prolific" and session["quiz_tries"] == 1:
        sentences["quiz_tries"] = "quiz_tries = 1 is taken as 2, which Prolific asks for."
    return sentences


def _of_session(
    session: dict[str, Any], treatments: Sequence[Treatment]
) -> Iterator[tuple[str, bool, str]]:
    clock = any(treatment.turn_seconds for treatment in treatments)
    yield "max_timeouts", not clock, "there is no clock without turn_seconds"
    yield "common_dice", len(treatments) < 2, "there is only one treatment"
    in_one_order = session["parts"] and session["order"] == "fixed"
    yield "common_dice", in_one_order, "all groups play the parts in the same order"
    between = any(question.when == "between" for question in session["survey"])
    yield "survey", between and not session["parts"], "questions between parts need parts"


def _of_treatment(treatment: Treatment, session: dict[str, Any]) -> dict[str, str]:
    idle = {}
    if treatment.pays_by_score and treatment.prize:
        idle["prize"] = "the game pays by the score"
    if not treatment.pays_by_score and treatment.point_value:
        idle["point_value"] = "the game pays a prize for winning, and nothing for points"
    if not treatment.game.finisher:
        idle["show_winner"] = "people play their games to the end"
    if not treatment.choose_between:
        idle["prices"] = "no part is chosen with choose_between"
    if treatment.people_per_game == 1:
        idle["matching_group"] = "nobody plays another person"
    if treatment.group_size == treatment.people_per_game:
        idle["partners"] = "a matching group is one table, whose partners never change"
    if not session["onboarding"]:
        idle["practice_games"] = "there is no practice without onboarding"
    return idle | treatment.game.idle_settings()


def _values(treatment: Treatment) -> dict[str, Any]:
    return dict(treatment.game) | dict(treatment)


def _is_changed(settings: Settings, name: str) -> bool:
    return bool(getattr(settings, name) != type(settings).model_fields[name].default)
