"""The populations and designs of the calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Final, NamedTuple

from benchmarks.calibration_subjects import Subject
from design import load_design
from solver import Race

FREE, COMMIT, PLAN = Race(), Race(method="commit"), Race(method="plan")
PLANTED_AFTER_BUST: Final = 2.0

Kinds = dict[Subject, float]


@cache
def diagnostic_starts() -> Sequence[Sequence[int]]:
    return load_design("single_turns").with_chosen_starts().treatments[0].game.assigned_starts


class Case(NamedTuple):
    """One study: a race and a population for each treatment."""

    name: str
    arms: dict[str, tuple[Race, Kinds]]
    groups: int = 24
    details: bool = False
    """Whether to estimate the effects and each subject's rule too, which doubles the time."""
    has_targets: bool = True
    """Of the bias. The model promises none where subjects follow no rule of its own."""
    in_model: bool = True
    """Whether `unexplained` should be small."""
    single_turns: bool = False
    """Whether 48 people each play the 24 diagnostic starts, and no whole games."""


def _both(name: str, kinds: Kinds | Subject, **options: int) -> Case:
    kinds = {kinds: 1} if isinstance(kinds, Subject) else kinds
    arms = {"commit": (COMMIT, kinds), "free roll": (FREE, kinds)}
    return Case(name, arms, **options)  # type: ignore[arg-type]


def _shifted(name: str, kinds: Kinds, groups: int, *arms: tuple[str, int]) -> Case:
    """Treatments named for their method and planted bias."""
    races = {"commit": COMMIT, "free roll": FREE}
    return Case(
        name,
        {
            f"{method} {bias}": (races[method], {replace(k, bias=bias): kinds[k] for k in kinds})
            for method, bias in arms or [(method, bias) for method in races for bias in (0, 4)]
        },
        groups,
    )


def _cases() -> Iterator[Case]:
    noises = {
        "threshold, sd 2": Subject(noise=2),
        "threshold, sd 8": Subject(noise=8),
        "logit, precision 400": Subject("logit", precision=400),
        "logit, precision 50": Subject("logit", precision=50),
    }
    for groups in (24, 6):
        yield from (_shifted(name, {kind: 1}, groups) for name, kind in noises.items())
    unbiased = ("commit", 0), ("free roll", 0)
    yield _shifted("redrawn, sd 4", {Subject("redrawn"): 1}, 24, unbiased[1], ("free roll", 4))
    yield _shifted("threshold, 5% lapses", {Subject(lapses=0.05): 1}, 24, *unbiased)
    yield _shifted("logit, 5% lapses", {Subject("logit", lapses=0.05): 1}, 24, unbiased[1])
    yield _shifted("threshold, 5% guessers", {Subject(): 0.95, Subject("guess"): 0.05}, 24)

    fixed, half = Subject(tracking=0), Subject(tracking=0.5, aim=18)
    count = Subject("count", tracking=0)
    aims = _both("fixed aim of 20", fixed, details=True)
    yield aims._replace(arms=aims.arms | {"free roll, at 16": (FREE, {replace(fixed, aim=16): 1})})
    yield _both("fixed count of 5", count)
    yield _both("tracking ½", half)
    yield _both("tracking ¾", Subject(tracking=0.75, aim=18))
    mixed = {Subject(bias=3): 2.0, Subject("logit"): 2, half: 2, fixed: 2, count: 2}
    mixed |= {Subject("keep pace"): 1, Subject("random"): 0.5, Subject("guess"): 0.5}
    yield _both("all rules mixed", mixed, details=True)
    yield _both("all rules mixed", mixed, groups=6)
    reacting = {replace(kind, after_bust=PLANTED_AFTER_BUST): mixed[kind] for kind in mixed}
    yield _both("mixed, reacting to busts", reacting, details=True)
    for style in ("get ahead", "learn", "round scores", "ease off", "tire", "guard"):
        outside = {"free roll": (FREE, {Subject(style): 1.0})}
        yield Case(
            f"not in the model: {style}", outside, details=True, has_targets=False, in_model=False
        )
    yield Case("fixed aim of 25", {"free roll": (FREE, {replace(fixed, aim=25): 1})}, details=True)
    for name in ("threshold, sd 8", "logit, precision 50"):
        yield Case(f"{name}, in detail", {"free roll": (FREE, {noises[name]: 1})}, details=True)

    for name, kind in (("threshold", Subject()), ("logit", Subject("logit"))):
        yield _shifted(f"single turns, {name}", {kind: 1}, 48)._replace(single_turns=True)
    four = {Subject(bias=3): 1.0, half: 1, fixed: 1, Subject("keep pace"): 1}
    yield _both("single turns, four rules", four, groups=48, details=True, single_turns=True)

    short = {Subject(bias=4): 1.0}
    yield Case("by plan", {"plan 4": (PLAN, short), "plan, at 20": (PLAN, {fixed: 1})})
    for die in ((0, 0, 3, 4, 5, 6), (0, *range(2, 11))):
        arms = {"commit 4": COMMIT, "free roll 4": FREE}
        name = f"die {' '.join(map(str, die))}"
        yield Case(name, {label: (replace(race, die=die), short) for label, race in arms.items()})


CASES: Final = tuple(_cases())
