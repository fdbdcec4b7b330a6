"""A draft analysis plan, in Markdown, from a design and its power."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, Final

from analysis.behaviour.rules import Rule
from analysis.race.inference import ALLOWANCE, FEWEST_GROUPS, describe_model
from analysis.simulation.arms import in_free_roll, race_of
from analysis.simulation.planning import Power
from analysis.simulation.subjects import MODELS, Population
from design import Design, Treatment
from solver.errors import InputError
from solver.race.die import die_text

_METHODS: Final = {
    "free-roll": "After each roll, a player holds or rolls again.",
    "commit": "A player names 1 to {max_dice} dice, which are rolled together.",
    "plan": "A player names a turn total, and dice are rolled until that, a bust or the goal.",
}
_ORDERS: Final = {
    "fixed": "in the order above",
    "random": "in an order drawn at random for each matching group",
    "counterbalanced": "in an order that is counterbalanced over matching groups",
}
_NOT_FOR_THE_PUBLIC: Final = ("completion_codes", "completion_urls")
"""Whoever knows these could claim pay without taking part."""


def draft(
    design: Design,
    result: Power,
    populations: Mapping[str, Population],
    rules: Sequence[Rule] = (),
    part_spread: float = 0.0,
    seed: int = 0,
) -> str:
    """What only the researcher can say is marked TO DO."""
    sections = {
        "Hypotheses": _hypotheses(design, result),
        "Design": _design(design),
        "Sample": _sample(design, result),
        "Assumptions behind the power": _assumptions(design, populations, part_spread, seed),
        "Exclusions": _exclusions(design),
        "Model": _model(rules),
        "Tests": _tests(design, result),
        "Settings": _settings(design),
    }
    blocks = [
        "# Analysis plan (draft)",
        f"Drafted by jrg {version('jrg')}. Every figure comes from simulated subjects. "
        "Complete each TO DO, and check the rest, before you register it.",
    ]
    for title, paragraphs in sections.items():
        blocks += [f"## {title}", *paragraphs]
    return _with_checksum("\n\n".join(blocks))


def refuse_edited(path: Path) -> None:
    """A new draft may replace an earlier one, but never a researcher's work on it."""
    if path.exists():
        text = path.read_text("utf-8", "replace")
        if text != _with_checksum(text.rpartition("\n\n")[0]):
            raise InputError(f"{path} has been edited. Move it, or choose another --out.")


def _with_checksum(text: str) -> str:
    return f"{text}\n\n<!-- As drafted: {sha256(text.encode()).hexdigest()[:12]} -->\n"


def _hypotheses(design: Design, result: Power) -> Iterator[str]:
    yield (
        "The outcome is the bias toward caution: the points that the equilibrium aims for in a "
        "turn, minus those that the subject aims for, averaged over the turns played."
    )
    if design.primary_contrast:
        first, second = map(_text, sorted(design.primary_contrast))
        yield f"The primary contrast is the bias in **{first}** minus that in **{second}**."
    elif len(design.treatments) > 2:
        yield "TO DO: name a primary contrast, in the setting `primary_contrast`, and draft again."
    yield "TO DO: state the question, and the direction that you expect for each test below."


def _design(design: Design) -> Iterator[str]:
    yield "Subjects play a dice race, in which a bust scores nothing for the turn."
    yield "\n".join(f"- {_treatment(design, each)}" for each in design.treatments)
    if design.parts:
        yield f"Each person plays every part of their treatment, {_ORDERS[design.order]}."
    if len(_cohorts(design)) > 1:
        yield "Each person is assigned to one treatment at random, in permuted blocks."
    pay = f"The show-up fee is {_text(design.currency)}{design.show_up_fee}."
    if design.paid_games:
        pay += f" Of all a person's games, {design.paid_games} are drawn at random for pay."
    yield (
        "People meet only others of their matching group, which is the independent unit. "
        + "Matched tables of different treatments get the same dice. " * design.common_dice
        + pay
    )


def _cohorts(design: Design) -> list[Treatment]:
    """One treatment for each set of people."""
    return list({t.between if design.parts else t.label: t for t in design.treatments}.values())


def _treatment(design: Design, treatment: Treatment) -> str:
    if treatment.choose_between:
        first, second = map(_text, treatment.choose_between)
        return (
            f"**{_text(treatment.label)}**: people choose between {first} and {second} at each of "
            f"these prices for the second: {', '.join(map(str, treatment.prices))}. "
            "A negative price "
            "is one for the first. One row is drawn, and played and paid as chosen."
        )
    race, settings = race_of(treatment), treatment.to_config()
    rivals = "against a computer"
    if treatment.opponent == "people":
        rivals = f"in matching groups of {design.group_size(treatment)}"
    advice = settings["advice"]
    starts = ", ".join("–".join(map(str, start)) for start in treatment.game.assigned_starts)
    details = {
        f"Games begin at these scores, in random order: {starts}.": starts,
        "The person plays one turn, and best play finishes the game.": treatment.game.finisher,
        "They first state a turn total, which does not bind.": in_free_roll(
            treatment, "stated_plan"
        ),
        "After a hold they see the next die.": in_free_roll(treatment, "show_next_die"),
        f"They see the {advice} {settings['advice_timing']} choosing.": advice != "none",
        f"The clock allows {treatment.turn_seconds} seconds.": treatment.turn_seconds,
        f"A win pays {_text(design.currency)}{treatment.prize}.": True,
        f"Games drawn at random for pay: {treatment.paid_games}.": treatment.paid_games,
    }
    return (
        f"**{_text(treatment.label)}**: {treatment.games} game{'s' * (treatment.games > 1)} of "
        f"{race.players} players to {race.goal}, {rivals}. The die's faces score "
        f"{die_text(race.die, ', ')}, where 0 is a bust. "
        f"{_METHODS[race.method].format(max_dice=race.max_dice)} "
        + " ".join(sentence for sentence, applies in details.items() if applies)
    )


def _sample(design: Design, result: Power) -> Iterator[str]:
    needed = result.deciding["subjects"]
    enough = len(needed) and needed.notna().all()
    size = int(needed.max() if enough else result.curve["subjects"].max())
    rows = result.curve[result.curve["subjects"] == size]
    cohorts = _cohorts(design)
    each = f" in each treatment, {size * len(cohorts):,} in all" if cohorts[1:] else ""
    groups = sum(-(-size // design.group_size(first)) for first in cohorts)
    yield (
        f"We will recruit {size:,} subjects{each}, in {groups:,} matching groups. They should "
        f"earn about {_text(design.currency)}{rows['cost'].iloc[0]:,.0f} together."
    )
    tests = " and ".join(map(_text, result.deciding["test"]))
    if enough:
        yield f"Of the sizes tried, this is the least with {result.target:.0%} power for {tests}."
    elif len(needed):
        yield f"TO DO: this size, the largest tried, lacks {result.target:.0%} power for {tests}."
    else:
        yield "TO DO: no effect was assumed, so nothing here justifies this size. Give a `--bias`."
    lines = ["| Test | True bias | Studies with a verdict | 95% interval |", "|---|---|---|---|"]
    for row in rows.itertuples():
        effect = f"{row.effect:zg}".replace("nan", "unknown")
        interval = f"{row.power_low:.0%} to {row.power_high:.0%}"
        lines.append(f"| {_text(row.test)} | {effect} | {row.power:.0%} | {interval} |")
    yield "\n".join(lines)
    yield (
        f"These are the shares of {rows['studies'].iloc[0]:,} simulated studies, each analysed as "
        "below. Where the true bias is 0, a verdict is a false alarm."
    )
    yield "TO DO: say who is recruited, how dropouts are replaced, and when collection stops."


def _assumptions(
    design: Design, populations: Mapping[str, Population], part_spread: float, seed: int
) -> Iterator[str]:
    lines = []
    for label, population in populations.items():
        for people, share in population.mixture or ((population, 1.0),):
            model = people.model.name if isinstance(people.model, Rule) else people.model
            lines.append(f"- **{_text(label)}**, {share:.0%} {_text(model)}: {_traits(people)}.")
    yield "\n".join(lines)
    varies = f"A person's bias has a spread of {part_spread:g} between parts. " * design.parts
    yield f"Spreads are standard deviations. {varies}Nobody drops out. The seed is {seed}."


def _traits(people: Population) -> str:
    """Those that make a difference."""
    if not isinstance(people.model, Rule) and people.model not in MODELS:
        return f"lapses {people.lapses:g}"
    shown = {"bias", "precision" if people.model == "logit" else "noise"}
    shown |= {"aim"} if people.model in ("fixed aim", "fixed count", "partial tracking") else set()
    shown |= {"tracking"} if people.model == "partial tracking" else set()
    others = {"model", "mixture", "noise", "precision", "aim", "tracking"}
    return ", ".join(
        f"{field.name.replace('_', ' ')} {getattr(people, field.name):g}"
        for field in fields(people)
        if field.name in shown
        or (field.name not in others and getattr(people, field.name) != field.default)
    )


def _exclusions(design: Design) -> Iterator[str]:
    yield (
        "We leave out practice games, moves by a computer or the clock, and every game in which "
        "the clock, or a computer standing in, moved for a person. We also report the result with "
        "people's own moves in those games, and attrition by treatment from assignment on. Random "
        "choice is one of the model's rules, and excludes nobody."
    )
    flags = " or ".join(f"`{flag}`" for flag in design.exclude_flags)
    rule = (
        f"We leave out people with the screening flag {flags}."
        if flags
        else "No screening flag excludes anyone."
    )
    yield f"{rule} We report the result with and without all who are flagged."


def _model(rules: Sequence[Rule]) -> Iterator[str]:
    yield _text(describe_model(rules))
    yield "A die counts as the mean of its scoring faces."


def _tests(design: Design, result: Power) -> Iterator[str]:
    tests = [
        "Each treatment's bias against zero. A verdict needs a 95% interval that excludes zero, "
        f"after allowing {ALLOWANCE:g} points for systematic error, with aims cut at the goal and "
        "uncut. With fewer than "
        f"{FEWEST_GROUPS} matching groups there is none."
    ]
    if len(design.treatments) > 1 or design.primary_contrast:
        paired = ", paired within matching groups" * design.parts
        tests += [
            f"Each difference in bias between treatments, in the same way{paired}.",
            "As a check from no model, each difference in the dice thrown in a turn, by "
            f"permutation and by rank on matching groups{', also paired' * design.parts}.",
        ]
    if design.parts and design.order != "fixed":
        tests.append("The effect of the parts' order, and the contrast in the first part alone.")
    if any(part.choose_between for part in design.treatments):
        tests.append(
            "What people would pay for the second method, against what it is worth to them "
            "by their "
            "own earlier play. Games played as chosen enter no contrast."
        )
    yield "\n".join(f"{number}. {test}" for number, test in enumerate(tests, 1))
    adjustment = ""
    if len(design.treatments) > 2:
        adjustment = " No contrast is adjusted for their number."
        if result.primary:
            adjustment = " Contrasts other than the primary one are adjusted by Holm's method."
    yield f"All tests are two-sided, at the 5% level.{adjustment}"
    if design.parts and design.order == "fixed":
        yield "TO DO: with a fixed order, a contrast includes whatever experience does. Justify it."
    yield "The rules' shares, what moves a person's aim, and all regressions are exploratory."


def _settings(design: Design) -> Iterator[str]:
    config = {k: v for k, v in design.to_config().items() if k not in _NOT_FOR_THE_PUBLIC}
    listed = [treatment.to_config() for treatment in design.treatments]
    session = {
        name: value
        for name, value in config.items()
        if name not in ("treatments", "parts", *listed[0])
    }
    if design.paid_games:
        session["paid_games, of all parts"] = design.paid_games
    names = dict.fromkeys(name for each in listed for name in each if name != "label")
    differing = [
        name for name in names if any(each.get(name) != listed[0].get(name) for each in listed)
    ]
    if differing:
        rows = [[name, *(each.get(name) for each in listed)] for name in differing]
        yield _table(["Setting", *(each["label"] for each in listed)], rows)
    shared = {name: listed[0][name] for name in names if name not in differing}
    yield _table(
        ["Setting", "For everyone"],
        [[*pair] for pair in (shared | session).items() if pair[1] not in ([], {}, "")],
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            return _text(", ".join(value))
        return _text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))

    lines = [
        map(_text, header),
        ["---"] * len(header),
        *([f"`{name}`", *map(cell, cells)] for name, *cells in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: Any) -> str:
    """A researcher's own words, kept from acting as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", " ".join(str(value).split()))
