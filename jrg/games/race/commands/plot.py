"""`jrg plot`: draw the equilibrium of a race."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jrg.games.race.options import (
    USUAL_FACES,
    DieFaces,
    MaxDice,
    MethodName,
    race_of,
    solve_with_bar,
)
from jrg.output import stdout
from solver.errors import InputError, unknown
from solver.race.rules import DEFAULT_MAX_DICE

KINDS = {
    "hold": ("free-roll",),
    "commit": ("commit",),
    "plan": ("plan",),
    "both": ("free-roll", "commit"),
    "slices": (),
}
FORMATS = (".png", ".pdf", ".svg")


def command(
    kind: Annotated[
        str,
        Argument(
            help="hold, commit, plan, or both (hold and commit): two players' surfaces. "
            "slices: three players' strategy."
        ),
    ],
    out: Annotated[Path, Option(dir_okay=False, help="A .png, .pdf or .svg file.")],
    goal: Annotated[
        int | None, Option(min=2, help="The points that win: 100, or 60 for slices.")
    ] = None,
    method: MethodName = "",
    max_dice: MaxDice = DEFAULT_MAX_DICE,
    die: DieFaces = USUAL_FACES,
) -> None:
    """Draw a race's equilibrium strategy."""
    kind = kind.lower()
    if kind not in KINDS:
        raise unknown("plot", kind, KINDS)
    if out.suffix.lower() not in FORMATS:
        raise InputError(f"--out must end in one of {', '.join(FORMATS)}, unlike {out}.")
    if method and KINDS[kind]:
        raise InputError(f"--method is for slices only. The plot {kind!r} names its own.")
    players, usual_goal = (3, 60) if kind == "slices" else (2, 100)
    methods = KINDS[kind] or (method or "free-roll",)
    races = [race_of(players, goal or usual_goal, name, max_dice, die) for name in methods]
    solutions = [solve_with_bar(race) for race in races]

    from analysis.race.surfaces import save_plot

    out.parent.mkdir(parents=True, exist_ok=True)
    save_plot(solutions, out)
    stdout.print(f"Wrote {out}.")
