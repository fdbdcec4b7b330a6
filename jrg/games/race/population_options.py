"""The options that describe a study to simulate, for `jrg simulate` and `jrg power`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Final

from typer import Option

from jrg.options import SetOption, changed_settings
from jrg.output import stderr
from solver.errors import InputError, unknown

if TYPE_CHECKING:
    from analysis.behaviour import Rule
    from analysis.simulation import Population
    from design import Design

_PANEL: Final = "Simulated subjects. Write LABEL=NUMBER for one treatment, and repeat the option"
_TRAITS: Final = {
    "bias": (0.0, "The mean bias toward caution, in points."),
    "aim": (20.0, "The points that a rule of thumb aims for."),
    "tracking": (0.5, "For partial tracking, the share of the way to the benchmark."),
    "noise": (4.0, "The aim's standard deviation, in points."),
    "precision": (150.0, "The logit's weight on win probability."),
    "bias_spread": (2.0, "The standard deviation of bias within a matching group."),
    "group_spread": (2.0, "The standard deviation of bias between matching groups."),
    "noise_spread": (0.3, "The standard deviation of log noise between subjects."),
    "lapses": (0.0, "The share of choices made at random."),
    "after_bust": (0.0, "Points of extra caution after one's own bust."),
    "loss_aversion": (1.0, "The weight on losing the turn total."),
    "believed_odds": (1.0, "How many times the true odds of a bust subjects believe."),
    "gamblers_fallacy": (0.0, "The share by which the believed odds grow with each die of a run."),
    "aware": (0.5, "The share who know what their bias costs, when they choose a method."),
}
"""Fields of a Population, each with its default here and its help."""
_MOVE_AN_AIM: Final = ("bias", "after_bust", "loss_aversion", "believed_odds", "gamblers_fallacy")
_ONLY_FOR: Final = {
    "aim": {"fixed aim", "fixed count", "partial tracking"},
    "tracking": {"partial tracking"},
    "precision": {"logit"},
}
_PART_SPREAD: Final = 1.0


@dataclass(frozen=True)
class Scenario:
    """A design, and who plays it."""

    design: "Design"
    populations: Mapping[str, "Population"]
    rules: Sequence["Rule"]
    part_spread: float


def _scenario(
    design: Annotated[
        str, Option(help="A session config, preset or your study's.")
    ] = "two_players",
    study: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="Use this study's settings.")
    ] = None,
    settings: SetOption = None,
    model: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[=SHARE]",
            help="threshold, logit, redrawn, 'fixed aim', 'fixed count', 'partial tracking', a "
            "rule of your own, or a strategy such as 'hold at 20'. Repeat it for a mixture.",
            show_default="threshold",
        ),
    ] = None,
    rules: Annotated[
        Path | None, Option(help="A Python file with your own rules of behaviour.")
    ] = None,
    part_spread: Annotated[
        float | None,
        Option(
            help="The standard deviation of a person's bias between parts.",
            show_default=f"{_PART_SPREAD:g}",
        ),
    ] = None,
    **traits: list[str] | None,
) -> Scenario:
    from analysis.behaviour import load_rules
    from analysis.simulation.study import check_races
    from design import load_design

    plan = load_design(design, study, changed_settings(settings)).with_chosen_starts()
    check_races(plan)
    own = load_rules(rules) if rules else ()
    shares = _shares(model or ["threshold"])
    given = {name: _by_label(name, texts, plan) for name, texts in traits.items() if texts}
    populations = {}
    for label in (treatment.label for treatment in plan.treatments):
        values = {name: default for name, (default, _) in _TRAITS.items()}
        for name, numbers in given.items():
            values[name] = numbers.get(label, numbers.get("", values[name]))
        populations[label] = _population(shares, own, values)
    for name in given:
        if name in _ONLY_FOR and not _ONLY_FOR[name] & set(shares):
            models = " or ".join(map(repr, sorted(_ONLY_FOR[name])))
            stderr.print(f"Note: {_flag(name)} does nothing without --model {models}.")
    if part_spread is not None and not plan.parts:
        stderr.print("Note: --part-spread does nothing in a design without parts.")
    if ignored := sorted(set(_ignored_settings(plan))):
        stderr.print(
            f"Note: simulated subjects pay no heed to {' or '.join(ignored)}. "
            "State the effect that you expect, as in --bias LABEL=POINTS."
        )
    return Scenario(plan, populations, own, _PART_SPREAD if part_spread is None else part_spread)


def with_scenario(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options of a Scenario, in place of its first parameter."""
    *named, _traits = signature(_scenario).parameters.values()
    shared = [*named, *map(_trait_option, _TRAITS)]
    own = [*signature(command).parameters.values()][1:]

    @wraps(command)
    def run(**options: Any) -> None:
        command(_scenario(**{each.name: options.pop(each.name) for each in shared}), **options)

    every = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in (*own, *shared)]
    run.__signature__ = signature(command).replace(parameters=every)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in every}
    return run


def _flag(trait: str) -> str:
    return f"--{trait.replace('_', '-')}"


def _trait_option(trait: str) -> Parameter:
    default, text = _TRAITS[trait]
    option = Option(
        _flag(trait),
        metavar="NUMBER",
        help=text,
        show_default=f"{default:g}",
        rich_help_panel=_PANEL,
    )
    kind = Annotated[list[str] | None, option]
    return Parameter(trait, Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def _by_label(trait: str, texts: Sequence[str], design: "Design") -> dict[str, float]:
    """The number for all treatments has the label ""."""
    numbers = {}
    for text in texts:
        label, _, number = (part.strip() for part in text.rpartition("="))
        if label in numbers:
            raise InputError(f"{_flag(trait)} is given twice for {label or 'all treatments'}.")
        try:
            numbers[label] = float(number)
        except ValueError:
            unit = "POINTS" if trait == "bias" else "NUMBER"
            message = f"{_flag(trait)} takes {unit} or TREATMENT={unit}, not {text!r}."
            raise InputError(message) from None
        if label:
            design.treatment(label)
    return numbers


def _shares(models: Sequence[str]) -> dict[str, float]:
    shares = {}
    for text in models:
        name, _, share = text.rpartition("=") if "=" in text else (text, "", "1")
        if name.strip() in shares:
            raise InputError(f"--model {name.strip()!r} is given twice.")
        try:
            shares[name.strip()] = float(share)
        except ValueError:
            raise InputError(f"--model takes NAME or NAME=SHARE, not {text!r}.") from None
    if len({"=" in text for text in models}) > 1:
        raise InputError("Give every --model a share, or none of them for equal shares.")
    return shares


def _population(
    shares: Mapping[str, float], rules: Sequence["Rule"], values: Mapping[str, Any]
) -> "Population":
    from analysis.simulation.subjects import MODELS, Population
    from solver.race.strategies import NAMES

    own = {rule.name: rule for rule in reversed(rules)}
    with_aim = [name for name in shares if name in own or name in MODELS]
    mixture = {}
    for name, share in shares.items():
        if name not in with_aim:
            try:
                Population(name)
            except InputError:
                raise unknown("model or strategy", name, (*own, *MODELS, *NAMES)) from None
        # A named strategy has no aim to move. In a mixture, those options are meant for the rest.
        spared = _MOVE_AN_AIM if with_aim and name not in with_aim else ()
        traits = {trait: value for trait, value in values.items() if trait not in spared}
        mixture[Population(own.get(name, name), **traits)] = share
    mixed = Population.mix(mixture)
    return mixed if len(mixture) > 1 else next(iter(mixture))


def _ignored_settings(design: "Design") -> Iterator[str]:
    """Those that tell treatments apart, but change nothing in how simulated subjects play."""
    configs = [treatment.to_config() for treatment in design.treatments]
    for name in ("advice", "advice_timing", "show_next_die", "turn_seconds", "prize"):
        if len({config.get(name) for config in configs}) > 1:
            yield name
