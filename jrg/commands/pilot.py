from pathlib import Path
from random import Random
from typing import Annotated, Any

import typer

from analysis.logs.reading import Reading
from analysis.pipeline import analyze_files
from design import Design, Treatment, load_design
from design.games import Traits, games
from jrg.commands.analyze import show
from jrg.options import SetOption, changed_settings
from jrg.output import JsonOption, print_json, progress_bar, stderr
from jrg.simulated_files import refuse_real_data
from lab.simulated.pilot import check_bots, pilot
from lab.study.export import earlier_tables, export
from solver.errors import InputError
from solver.rules import Player


def command(
    out: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for the export and the report.")
    ],
    seed: int = 1,
    shortfall: Annotated[
        float | None,
        typer.Option(
            help="Points that subjects aim short by.", show_default="4, or 1 if committed"
        ),
    ] = None,
    noise: Annotated[float, typer.Option(help="The aim's standard deviation, in points.")] = 4.0,
    lapses: Annotated[
        float | None, typer.Option(min=0, max=1, help="The share of moves made at random.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="threshold, logit, or a computer's strategy.")
    ] = None,
    design: Annotated[
        list[str] | None, typer.Option(help="A session config to play. Repeatable.")
    ] = None,
    subjects: Annotated[int, typer.Option(min=1, max=500, help="In each treatment.")] = 24,
    settings: SetOption = None,
    study: Annotated[Path | None, typer.Option(help="Use this study's settings and texts.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Play the three experiments with simulated subjects on a real server, and analyse them."""
    if study and not study.is_dir():
        raise InputError(f"There is no study in {study}.")
    changes = changed_settings(settings)
    usual = next(iter(games().values())).piloted
    designs = {name: load_design(name, study, changes) for name in design or usual}
    traits = Traits(model, shortfall, noise, lapses)

    def draw(treatment: Treatment, chance: Random) -> Player[Any]:
        return treatment.game.simulated_subject(traits, treatment.computer, chance)

    def believed_loss(treatment: Treatment, chance: Random) -> float:
        return treatment.game.simulated_loss(traits, chance)

    for one in designs.values():
        check_bots(one, study or Path())
    out.mkdir(parents=True, exist_ok=True)
    earlier = earlier_tables(out)
    for table in earlier:
        refuse_real_data(table)
    stderr.print("Solving the games, and starting a private server for simulated subjects.")
    for treatment in (arm for one in designs.values() for arm in one.treatments):
        # A bad option shows now, and the server finds the solutions in the cache.
        draw(treatment, Random(0))
        treatment.game.computer(treatment.computer)
    sizes = {name: _size(one, subjects) for name, one in designs.items()}
    with progress_bar("Simulated subjects are playing") as progress:
        sessions = pilot(sizes, changes, draw, seed, study, progress, believed_loss)
    for table in earlier:
        table.unlink(missing_ok=True)
    export(sessions, out)
    analysis = analyze_files([out], reading=Reading(study=study))
    planted = (arm.game.planted(traits) for one in designs.values() for arm in one.treatments)
    if pattern := " and ".join(dict.fromkeys(filter(None, planted))):
        analysis = analysis.noting(
            f"This pattern was planted: the simulated subjects have {pattern}."
        )
    analysis.write(out)
    if as_json:
        print_json(analysis.to_dict())
    else:
        show(analysis)
    stderr.print(f"Wrote {out / 'report.html'}")


def _size(design: Design, subjects: int) -> int:
    """Rounded up to whole blocks, of one matching group for each treatment."""
    people = subjects * len({t.between if design.parts else t.label for t in design.treatments})
    return -(-people // design.block_size) * design.block_size
