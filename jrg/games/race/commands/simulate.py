"""jrg simulate: a decision log from simulated subjects, without a server."""

from pathlib import Path
from typing import Annotated

from typer import Option

from jrg.games.race.population_options import Scenario, with_scenario
from jrg.output import JsonOption, print_json, stderr, stdout
from solver.errors import InputError


@with_scenario
def command(
    scenario: Scenario,
    out: Annotated[Path, Option(dir_okay=False, help="The CSV file to write.")],
    subjects: Annotated[int, Option(help="In each treatment. With parts, in all.")] = 48,
    seed: int = 0,
    as_json: JsonOption = False,
) -> None:
    """Write the decision log of a study played by simulated subjects."""
    from analysis.logs.spreadsheet import write_frame
    from analysis.simulation.study import run_study
    from jrg.simulated_files import refuse_real_data

    plan = scenario.design
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, unlike {out}.")
    refuse_real_data(out)
    played = run_study(plan, scenario.populations, subjects, seed, scenario.part_spread)
    log, cost, everyone = played.log(), played.cost(), played.people
    out.parent.mkdir(parents=True, exist_ok=True)
    write_frame(out, log)
    if (lists := played.price_lists) is not None:
        beside = out.with_stem(f"{out.stem}_price_lists")
        write_frame(beside, lists.assign(simulated=1))
        stderr.print(
            f"Their answers to the prices are in {beside}. Analyse the two files together."
        )
    if as_json:
        counts = {"subjects": everyone, "moves": len(log), "cost": float(cost)}
        print_json({"file": str(out), "simulated": True, **counts, "currency": plan.currency})
    else:
        stdout.print(f"Wrote {len(log):,} moves of {everyone:,} simulated subjects to {out}.")
        stdout.print(f"Real subjects would have earned {plan.currency}{cost:,} in all.")
