"""Pictures of a race's equilibrium: surfaces for two players, and slices for three."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis.report.plots import COLOURS, STYLE
from solver import Race, Solution
from solver.race.arrays import Ints
from solver.race.die import USUAL_DIE, die_text
from solver.race.lotteries import reachable_totals

OWN: Final = "Mover's score"
RIVAL: Final = "Rival's score"
NEVER: Final = "#dddddd"
MOST_FACETS: Final = 100
SLICES: Final = 4
MARGIN: Final = 5


def save_plot(solutions: Sequence[Solution], path: Path) -> None:
    """Draws one solution, or two players' free roll and commit together."""
    with rc_context({**STYLE, "axes.grid": False}):
        figure = Figure((10, 4.6), layout="constrained")
        if len(solutions) == 2:
            _both(figure, *solutions)
        elif solutions[0].race.players == 3:
            _slices(figure, solutions[0])
        elif solutions[0].race.turns.lottery:
            _best_option(figure, solutions[0])
        else:
            _hold(figure, solutions[0])
        figure.savefig(path, dpi=120)


def best_moves(solution: Solution, *later: int) -> Ints:
    """`[own, next]`: the total to hold from or to plan for, or the dice to commit to.

    `later` fixes the scores of the players after the next.
    """
    goal = solution.race.goal
    rows = [np.array([(own, rival, *later) for rival in range(goal)]) for own in range(goal)]
    return np.array([solution.best_options(scores) for scores in rows])


def _hold(figure: Figure, solution: Solution) -> None:
    goal = solution.race.goal
    space, flat = _panels(
        figure, f"Free roll {_game(solution.race)}: where the mover first stops", "Turn total"
    )
    _surface(space, best_moves(solution), cmap="viridis")
    rival = goal * 49 // 100
    holds = solution.hold_chances([(own, rival) for own in range(goal)])
    # A total that cannot occur takes the colour of the next that can, which spares stripes.
    totals = np.flatnonzero(reachable_totals(solution.race)[:goal])
    holds = holds[:, totals.take(totals.searchsorted(np.arange(goal)), mode="clip")]
    won = np.arange(goal)[:, None] + np.arange(goal) >= goal
    colours = {"Roll": COLOURS[5], "Hold": COLOURS[1], "Already won": NEVER}
    _map(flat, np.where(won, 2, holds), cmap=ListedColormap([*colours.values()]), vmin=0, vmax=2)
    flat.set(xlabel=OWN, ylabel="Turn total")
    flat.set_title(f"The whole strategy against a rival on {rival}")
    flat.legend(handles=[Patch(fc=c, ec="grey", label=text) for text, c in colours.items()])


def _best_option(figure: Figure, solution: Solution) -> None:
    race, best = solution.race, best_moves(solution)
    option, unit = ("number of dice", "Dice") if race.turns.in_dice else ("total", "Turn total")
    space, flat = _panels(figure, f"{race.turns.title} {_game(race)}: the best {option}", unit)
    _surface(space, best, cmap="viridis")
    figure.colorbar(_map(flat, best), label=unit, shrink=0.8, ticks=MaxNLocator(integer=True))
    flat.set(xlabel=OWN, ylabel=RIVAL, title="From above")


def _both(figure: Figure, free: Solution, commit: Solution) -> None:
    points = commit.race.points_per_die
    held, aimed = best_moves(free), points * best_moves(commit)
    space, flat = _panels(figure, f"Both methods {_game(free.race)}", "Points aimed for")
    _surface(space, held, color=COLOURS[5])
    mesh = {"rcount": 20, "ccount": 20, "linewidth": 0.6}
    space.plot_wireframe(*np.indices(aimed.shape), aimed, color=COLOURS[1], zorder=3, **mesh)
    names = {"Free roll": COLOURS[5], f"Commit, {points:.3g} points a die": COLOURS[1]}
    space.legend(
        handles=[Patch(color=c, label=name) for name, c in names.items()], loc=2, borderpad=0
    )
    image = _map(flat, aimed - held, cmap="RdBu_r", norm=CenteredNorm())
    figure.colorbar(image, label="Points", shrink=0.8)
    flat.set(xlabel=OWN, ylabel=RIVAL, title="Commit less free roll")


def _slices(figure: Figure, solution: Solution) -> None:
    goal, commits = solution.race.goal, solution.race.turns.in_dice
    span = goal if commits else _holding_span(solution)
    lasts = sorted({span * i // SLICES for i in range(SLICES)})
    moves = np.ma.array([best_moves(solution, last) for last in lasts])
    shown = (
        moves if commits else np.ma.masked_where(moves >= goal - np.arange(goal)[:, None], moves)
    )
    scale = shown if shown.count() else moves
    limits = -0.5, min(goal, np.argwhere(~np.ma.getmaskarray(scale))[:, 1:].max() + MARGIN) - 0.5
    figure.set_figheight(3.1)
    panels = figure.subplots(1, len(lasts), sharey=True, squeeze=False)[0]
    for axes, last, grid in zip(panels, lasts, shown, strict=True):
        image = _map(axes, grid, vmin=scale.min(), vmax=scale.max())
        axes.set(xlabel=OWN, title=f"Last player on {last}", facecolor=NEVER)
        axes.set(xlim=limits, ylim=limits)
    panels[0].set_ylabel("Next player's score")
    turns = solution.race.turns
    label = "Dice" if commits else "Plan" if turns.lottery else "Hold from"
    figure.colorbar(image, ax=panels, label=label, shrink=0.8, ticks=MaxNLocator(integer=True))
    grey = "" if commits else ". In the grey, the mover goes for the goal"
    figure.suptitle(f"Three players {_game(solution.race)}, {turns.title.lower()}{grey}")


def _game(race: Race) -> str:
    return f"to {race.goal}" + ("" if race.die == USUAL_DIE else f" with {die_text(race.die)}")


def _holding_span(solution: Solution) -> int:
    """How far the last player can lead before the mover gives up holding. The goal, if never."""
    goal = solution.race.goal
    best = solution.best_options([(0, 0, last) for last in range(goal)])
    return int(np.flatnonzero(best < goal).max()) + 1 if (best < goal).any() else goal


def _panels(figure: Figure, title: str, height: str) -> tuple[Any, Axes]:
    grid = figure.add_gridspec(1, 2, width_ratios=(5, 4), wspace=0.12)
    space: Any = figure.add_subplot(grid[0], projection="3d", computed_zorder=False)
    space.set(title=title, xlabel=OWN, ylabel=RIVAL, zlabel=height)
    space.view_init(elev=26, azim=-52)
    space.zaxis.set_rotate_label(False)
    space.zaxis.label.set_rotation(90)
    return space, figure.add_subplot(grid[1])


def _surface(space: Any, heights: Ints, **look: Any) -> None:
    facets = {"rcount": MOST_FACETS, "ccount": MOST_FACETS, "linewidth": 0, "antialiased": False}
    space.plot_surface(*np.indices(heights.shape), heights, rasterized=True, **facets, **look)


def _map(axes: Axes, grid: Any, **look: Any) -> Any:
    """Draws `grid[x, y]`."""
    return axes.imshow(grid.T, origin="lower", interpolation="nearest", **look)
