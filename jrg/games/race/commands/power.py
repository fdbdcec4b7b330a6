"""jrg power: the power curve, the subjects needed and their cost."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich import box
from rich.table import Table
from typer import Option

from jrg.games.race import population_options as who
from jrg.options import SetOption, changed_settings
from jrg.output import JsonOption, print_json, progress_bar, stderr, stdout

if TYPE_CHECKING:
    from analysis.race.simulation import Power


def command(
    subjects: Annotated[
        list[int] | None,
        Option(help="A size to try, in each treatment. Repeatable. Otherwise the study grows."),
    ] = None,
    studies: Annotated[int, Option(help="Simulated studies of each size.")] = 200,
    target: Annotated[float, Option(help="The power that is enough.")] = 0.8,
    out: Annotated[
        Path | None, Option(file_okay=False, help="A folder for power.csv and power.pdf.")
    ] = None,
    jobs: Annotated[int, Option(help="Processes; -1 uses every core.")] = -1,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use a running Ray cluster: HOST:PORT or auto.")
    ] = None,
    design: who.DesignName = "two_players",
    study: who.StudyFolder = None,
    settings: SetOption = None,
    biases: who.Biases = None,
    model: who.Model = "threshold",
    noise: who.Noise = 4.0,
    precision: who.Precision = 150.0,
    bias_spread: who.BiasSpread = who.BIAS_SPREAD,
    group_spread: who.GroupSpread = who.GROUP_SPREAD,
    noise_spread: who.NoiseSpread = who.NOISE_SPREAD,
    lapses: who.Lapses = 0.0,
    seed: int = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the subjects that a design needs, by analysing simulated studies."""
    from analysis.race.simulation import Population, power
    from analysis.race.simulation.curve import write_curve
    from design import load_design

    plan = load_design(design, study, changed_settings(settings))
    people = Population(model, 0, noise, precision, bias_spread, group_spread, noise_spread, lapses)
    populations = who.with_biases(plan, people, biases)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    with progress_bar("Analysing simulated studies") as progress:
        result = power(
            plan,
            populations,
            subjects or (),
            studies=studies,
            target=target,
            seed=seed,
            jobs=jobs,
            ray_address=ray,
            progress=progress,
        )
    if as_json:
        tables = {"curve": result.curve, "needed": result.needed}
        rows = {name: json.loads(each.to_json(orient="records")) for name, each in tables.items()}
        print_json({"simulated": True, "target": target, "currency": plan.currency, **rows})
    else:
        stdout.print(f"{studies:,} simulated studies of each size", style="bold")
        for table in _tables(result, plan.currency):
            stdout.print(table, soft_wrap=False)
        for sentence in _advice(result, plan.currency):
            stdout.print(sentence, soft_wrap=False)
    if out:
        stderr.print(f"Wrote {' and '.join(map(str, write_curve(result, out)))}")


def _tables(result: "Power", currency: str) -> Iterator[Table]:
    for (test, _), rows in result.curve.groupby(["test", "contrast"], sort=False):
        effect = rows["effect"].iloc[0]
        title = test if rows["effect"].hasnans else f"{test}: a true bias of {effect:g} points"
        table = Table(title=f"\n{title}", title_justify="left", box=box.SIMPLE_HEAD)
        rate = "Power" if effect else "False alarms"
        for heading in ("Subjects", rate, "95% interval", "Estimate", "Margin", "Cost"):
            table.add_column(heading, justify="right")
        for row in rows.itertuples():
            table.add_row(
                f"{row.subjects:,}",
                f"{row.power:.1%}",
                f"{row.power_low:.0%} to {row.power_high:.0%}",
                f"{row.estimate:z.1f}".replace("nan", "none"),
                f"{row.margin:.1f}".replace("nan", "none"),
                f"{currency}{row.cost:,.0f}",
            )
        yield table


def _advice(result: "Power", currency: str) -> Iterator[str]:
    needed, most = result.needed, result.curve["subjects"].max()
    if needed.empty:
        yield "Every verdict here is a false alarm. For power, give the subjects a --bias."
    for row, short in zip(needed.itertuples(), needed["subjects"].isna(), strict=True):
        start = f"{row.test}: {result.target:.0%} power"
        if short:
            yield f"{start} needs more than {most:,} subjects in each treatment."
        else:
            yield (
                f"{start} is reached with {row.subjects:,} subjects in each treatment. "
                f"The whole study then costs about {currency}{row.cost:,.0f}."
            )
