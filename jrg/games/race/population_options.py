"""The options that describe a study to simulate, for `jrg simulate` and `jrg power`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

from typer import Option

from solver.errors import InputError

if TYPE_CHECKING:
    from analysis.race.simulation import Population
    from design import Design

BIAS_SPREAD: Final = 2.0
GROUP_SPREAD: Final = 2.0
NOISE_SPREAD: Final = 0.3
_PANEL: Final = "Simulated subjects"


def _trait(text: str) -> object:
    return Option(help=text, rich_help_panel=_PANEL)


DesignName = Annotated[str, Option("--design", help="A session config, preset or your study's.")]
StudyFolder = Annotated[
    Path | None, Option("--study", exists=True, file_okay=False, help="Use this study's settings.")
]
Model = Annotated[
    str, _trait("threshold, logit, redrawn, or a strategy: equilibrium, 'hold at 20', 'keep pace'.")
]
Biases = Annotated[
    list[str] | None,
    Option(
        "--bias",
        "--shortfall",
        metavar="[TREATMENT=]POINTS",
        help="The mean bias toward caution, in every treatment or in one. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Noise = Annotated[float, _trait("A threshold's standard deviation, in points.")]
Precision = Annotated[float, _trait("The logit's weight on win probability.")]
BiasSpread = Annotated[float, _trait("The standard deviation of bias within a matching group.")]
GroupSpread = Annotated[float, _trait("The standard deviation of bias between matching groups.")]
NoiseSpread = Annotated[float, _trait("The standard deviation of log noise between subjects.")]
Lapses = Annotated[float, _trait("The share of choices made at random.")]


def with_biases(
    design: "Design", population: "Population", biases: list[str] | None
) -> dict[str, "Population"]:
    """Each treatment's subjects. A bias for one treatment beats a bias for all."""
    points = {}
    for text in biases or ():
        label, _, number = (part.strip() for part in text.rpartition("="))
        if label in points:
            raise InputError(f"--bias is given twice for {label or 'all treatments'}.")
        try:
            points[label] = float(number)
        except ValueError:
            raise InputError(f"--bias takes POINTS or TREATMENT=POINTS, not {text!r}.") from None
        if label:
            design.treatment(label)
    return {
        each.label: replace(population, bias=points.get(each.label, points.get("", 0.0)))
        for each in design.treatments
    }
