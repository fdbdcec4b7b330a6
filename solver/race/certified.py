"""One certified equilibrium of a race, and its file."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Final, Self
from uuid import uuid4

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver.errors import InputError
from solver.race.action_values import ActionValues
from solver.race.arrays import Floats, Ints
from solver.race.rolling import best_holds, mixed_holds
from solver.race.rules import USUAL_DIE, Race

FORMAT: Final = 2
"""Format 1 has no `die`, and means the usual one."""
EITHER_SIDE: Final = (1e-10, -1e-10)
"""A mixer plays what would be best if a bust were worth a little less, or a little more."""


@dataclass(frozen=True, eq=False)
class Certified(ActionValues):
    """What is known of an equilibrium without solving anything more. See `Solution`."""

    exploitability: float
    """The most that any player could gain, from any state, by changing their whole strategy."""
    seconds: float
    """The time taken to find it, without compilation or the certificate."""
    mixes: dict[tuple[int, ...], float] = field(repr=False)
    """The scores at which the mover mixes, with the chance of the safer of the two tied moves."""
    counts: dict[tuple[int, ...], int] = field(repr=False)
    """The scores at which several equilibria were found, with how many."""
    rank: int = field(default=0, repr=False)
    """Which of them this solution plays. 0 has the least risk of busts."""

    @property
    def start(self) -> tuple[float, ...]:
        """Each seat's chance of winning when the game starts."""
        return tuple(self._table[0].tolist())

    def hold_chances(self, scores: ArrayLike) -> Floats:
        """The chance of holding: `(n, goal)`, by turn total."""
        chances = super().hold_chances(scores)
        for index, position in () if self.race.turns.lottery else self._mixing(scores):
            rows = self._rows([position])
            safe, bold = (best_holds(self.race, self._table, rows, tie)[0] for tie in EITHER_SIDE)
            chances[index] = mixed_holds(self.race, safe, bold, self.mixes[position])
        return chances

    def option_chances(self, scores: ArrayLike) -> Floats:
        """The chance of taking each option: `(n, options)`.

        Of plans that are the same lottery, it names the total that can occur, or the points needed.
        """
        chances = super().option_chances(scores)
        for index, position in self._mixing(scores) if self.race.turns.lottery else ():
            safe, bold = (self._best(self.race, self._rows([position]), tie) for tie in EITHER_SIDE)
            chances[index] = 0
            chances[index, safe] += self.mixes[position]
            chances[index, bold] += 1 - self.mixes[position]
        return chances

    def flagged(self, scores: ArrayLike) -> NDArray[np.bool_]:
        """Whether several equilibria were found at each of these positions."""
        return np.isin(self._rows(scores), self._rows(list(self.counts)))

    def save(self, path: str | Path) -> None:
        """Writes an .npz file, whole or not at all. It opens with `numpy.load`, without pickle.

        Parameters
        ----------
        path
            The file to write. Its folder must exist.
        """
        path = Path(path)
        draft = path.with_name(f".{path.name}.{uuid4().hex}.tmp")
        try:
            with draft.open("wb") as file:
                np.savez(file, **self._arrays())
            draft.replace(path)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        finally:
            draft.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Reads a file written by `save`, in this release or an earlier one.

        Parameters
        ----------
        path
            The .npz file.
        """
        with Path(path).open("rb") as file:
            try:
                arrays = dict(np.load(file))
                if arrays["format"] <= FORMAT:
                    return cls._from_arrays(arrays)
            except MemoryError:
                raise
            except Exception as error:  # A damaged archive can fail in a dozen ways.
                raise InputError(f"{path} is damaged, or is not a saved solution.") from error
        raise InputError(f"{path} was saved by a newer jrg. Upgrade to open it.")

    def _arrays(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            **{each.name: getattr(self.race, each.name) for each in fields(Race)},
            "win": self.win,
            "exploitability": self.exploitability,
            "seconds": self.seconds,
            "rank": self.rank,
            "mixed_scores": self._positions(self.mixes),
            "mixed_chances": list(self.mixes.values()),
            "flagged_scores": self._positions(self.counts),
            "flagged_counts": np.array(list(self.counts.values()), np.int64),
        }

    @classmethod
    def _from_arrays(cls, arrays: dict[str, Any]) -> Self:
        win = arrays.pop("win")
        saved = {name: array.tolist() for name, array in arrays.items()}
        die = saved["die"] if saved["format"] > 1 else USUAL_DIE
        race = Race(saved["players"], saved["goal"], saved["method"], saved["max_dice"], die)
        win = np.ascontiguousarray(win, np.float64).reshape(race.goal**race.players, race.players)
        win.flags.writeable = False
        return cls(
            race,
            win.reshape((race.goal,) * race.players + (race.players,)),
            saved["exploitability"],
            saved["seconds"],
            dict(zip(map(tuple, saved["mixed_scores"]), saved["mixed_chances"], strict=True)),
            dict(zip(map(tuple, saved["flagged_scores"]), saved["flagged_counts"], strict=True)),
            saved["rank"],
        )

    def _positions(self, special: dict[tuple[int, ...], Any]) -> Ints:
        return np.array(list(special), np.int64).reshape(-1, self.race.players)

    @cached_property
    def _mixed_rows(self) -> Ints:
        return np.sort(self._rows(list(self.mixes)))

    def _mixing(self, scores: ArrayLike) -> list[tuple[int, tuple[int, ...]]]:
        """Those of these positions at which the mover mixes, each with its index."""
        if not self.mixes:
            return []
        rows, mixed = self._rows(scores), self._mixed_rows
        hits = np.flatnonzero(mixed.take(mixed.searchsorted(rows), mode="clip") == rows)
        return [(index, tuple(np.asarray(scores)[index].tolist())) for index in hits.tolist()]
