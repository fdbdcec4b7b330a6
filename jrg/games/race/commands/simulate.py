"""jrg simulate: a decision log from simulated subjects, without a server."""

from pathlib import Path
from typing import Annotated

from typer import Option

from jrg.games.race import population_options as who
from jrg.options import SetOption, changed_settings
from jrg.output import JsonOption, print_json, stdout
from solver.errors import InputError


def command(
    out: Annotated[Path, Option(dir_okay=False, help="The CSV file to write.")],
    subjects: Annotated[int, Option(help="In each treatment.")] = 48,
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
    """Write the decision log of a study played by simulated subjects."""
    from analysis.logs.spreadsheet import write_frame
    from analysis.race.simulation import Population
    from analysis.race.simulation.study import run_study
    from design import load_design
    from jrg.simulated_files import refuse_real_data

    plan = load_design(design, study, changed_settings(settings))
    people = Population(model, 0, noise, precision, bias_spread, group_spread, noise_spread, lapses)
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, unlike {out}.")
    refuse_real_data(out)
    played = run_study(plan, who.with_biases(plan, people, biases), subjects, seed)
    log, cost, everyone = played.log(), played.cost(), subjects * len(plan.treatments)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_frame(out, log)
    if as_json:
        counts = {"subjects": everyone, "moves": len(log), "cost": float(cost)}
        print_json({"file": str(out), "simulated": True, **counts, "currency": plan.currency})
    else:
        stdout.print(f"Wrote {len(log):,} moves of {everyone:,} simulated subjects to {out}.")
        stdout.print(f"Real subjects would have earned {plan.currency}{cost:,} in all.")
