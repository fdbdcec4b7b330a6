"""jrg power: the power curve, the subjects needed, their cost, and a draft analysis plan."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich import box
from rich.table import Table
from typer import Option

from jrg.games.race.population_options import Scenario, with_scenario
from jrg.output import JsonOption, print_json, progress_bar, stderr, stdout

if TYPE_CHECKING:
    from analysis.simulation import Power

DRAFT = "preregistration.md"


@with_scenario
def command(
    scenario: Scenario,
    subjects: Annotated[
        list[int] | None,
        Option(help="A size to try, in each treatment. Repeatable. Otherwise the study grows."),
    ] = None,
    studies: Annotated[int, Option(help="Simulated studies of each size.")] = 200,
    target: Annotated[float, Option(help="The power that is enough.")] = 0.8,
    out: Annotated[
        Path | None,
        Option(file_okay=False, help="A folder for the power curve and a draft analysis plan."),
    ] = None,
    jobs: Annotated[int, Option(help="Processes; -1 uses every core.")] = -1,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use a running Ray cluster: HOST:PORT or auto.")
    ] = None,
    seed: int = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the subjects that a design needs, by analysing simulated studies."""
    from analysis.simulation import power
    from analysis.simulation.curve import write_curve
    from analysis.simulation.preregistration import draft, refuse_edited

    plan, populations = scenario.design, scenario.populations
    if out:
        refuse_edited(out / DRAFT)
        out.mkdir(parents=True, exist_ok=True)
    with progress_bar("Analysing simulated studies") as progress:
        result = power(
            plan,
            populations,
            subjects or (),
            studies=studies,
            target=target,
            seed=seed,
            rules=scenario.rules,
            part_spread=scenario.part_spread,
            jobs=jobs,
            ray_address=ray,
            progress=progress,
        )
    text = draft(plan, result, populations, scenario.rules, scenario.part_spread, seed)
    if as_json:
        tables = {"curve": result.curve, "needed": result.needed}
        rows = {name: json.loads(each.to_json(orient="records")) for name, each in tables.items()}
        about = {"target": target, "currency": plan.currency, "primary": result.primary or None}
        print_json({"simulated": True, **about, **rows, "preregistration": text})
    else:
        stdout.print(f"{studies:,} simulated studies of each size", style="bold")
        for sentence in _advice(result, plan.currency, plan.parts):
            stdout.print(sentence, soft_wrap=False)
        for table in _tables(result, plan.currency):
            stdout.print(table, soft_wrap=False)
    if out:
        table_file, figure = write_curve(result, out)
        (out / DRAFT).write_text(text, encoding="utf-8")
        stderr.print(f"Wrote {table_file}, {figure} and {out / DRAFT}")
    elif not as_json:
        stderr.print("For a draft analysis plan, add --out FOLDER.")


def _tables(result: "Power", currency: str) -> Iterator[Table]:
    for (test, _), rows in result.curve.groupby(["test", "contrast"], sort=False):
        effect = rows["effect"].iloc[0]
        title = test if rows["effect"].hasnans else f"{test}: a true bias of {effect:g} points"
        if test == result.primary:
            title += " (the primary contrast)"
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


def _advice(result: "Power", currency: str, parts: bool) -> Iterator[str]:
    needed, most = result.needed, result.curve["subjects"].max()
    who = "subjects, who each play every part" if parts else "subjects in each treatment"
    if needed.empty:
        yield "Every verdict here is a false alarm. For power, give the subjects a --bias."
    for row, short in zip(needed.itertuples(), needed["subjects"].isna(), strict=True):
        start = f"{row.test}: {result.target:.0%} power"
        if short:
            yield f"{start} needs more than {most:,} {who}."
        else:
            yield (
                f"{start} is reached with {row.subjects:,} {who}. "
                f"The whole study then costs about {currency}{row.cost:,.0f}."
            )
