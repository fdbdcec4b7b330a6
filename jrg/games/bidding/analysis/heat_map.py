"""A Hex board, shaded by each cell's chance of being pivotal."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from solver.bidding import Hex
from solver.bidding.grid import EMPTY
from solver.errors import unknown

FORMATS: Final = (".png", ".pdf", ".svg")
_STONES: Final = {"X": "#1f4e8c", "O": "#3d3d3d"}
_CORNERS: Final = np.exp(1j * np.radians(np.arange(30, 390, 60))) / np.sqrt(3)


def save_heat_map(
    board: Hex, position: str, pivotal: Sequence[Sequence[float]], path: Path
) -> None:
    if path.suffix.lower() not in FORMATS:
        raise unknown("kind of image", path.suffix, FORMATS)
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    rows, columns = np.divmod(np.arange(board.size**2), board.size)
    centres = columns + rows / 2 - 1j * rows * np.sqrt(3) / 2
    outlines = centres[:, None] + _CORNERS
    cells = PolyCollection(
        list(np.stack([outlines.real, outlines.imag], axis=-1)),
        array=100 * np.ravel(pivotal),
        cmap="YlOrRd",
        edgecolors="#777777",
        linewidths=0.6,
    )
    cells.set_clim(0, 100 * float(np.max(pivotal)) or 1)
    axes.add_collection(cells)

    def write(at: complex, text: str, colour: str = "#444444", **style: Any) -> None:
        size = min(14, 110 / board.size)
        axes.text(at.real, at.imag, text, ha="center", va="center", c=colour, size=size, **style)

    for name, place in board.cells.items():
        if (mark := position[place]) != EMPTY:
            write(centres[place], mark, "white", bbox={"boxstyle": "circle", "fc": _STONES[mark]})
        if rows[place] == 0:
            write(centres[place] - 0.45 + 0.9j, name[0])
        if columns[place] == 0:
            write(centres[place] - 1, name[1:])
    axes.set(aspect="equal", title="X joins top and bottom; O joins left and right\n")
    axes.autoscale_view()
    axes.set_axis_off()
    figure.colorbar(cells, label="Chance of being pivotal (%)", shrink=0.7)
    figure.savefig(path, dpi=130)
