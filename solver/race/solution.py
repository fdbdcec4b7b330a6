"""A solved race."""

from dataclasses import dataclass
from functools import cached_property

from solver.race.callbacks import Progress
from solver.race.certified import Certified
from solver.race.rules import Race
from solver.race.solving import compute, recall


@dataclass(frozen=True, eq=False)
class Solution(Certified):
    """An equilibrium of a race, from `solve` or `Solution.load`.

    Later play, in every value here, is in this equilibrium. Scores are from the mover's view: the
    mover's first, then the next player's, and so on.

    Attributes
    ----------
    race : Race
    win : numpy.ndarray
        `win[a, b, ..., p]`: as a turn starts, the chance of the player p places after the mover.
    exploitability : float
        The most that any player could gain, from any state, by changing their whole strategy.
    seconds : float
        The time taken to find it, without compilation or the certificate.
    mixes, counts : dict
        The scores at which the mover mixes, and those with several equilibria.
    """

    def equilibria(self) -> tuple["Solution", ...]:
        """This solution, then one for each other rank. The others are solved on first use.

        The k-th plays the k-th equilibrium at every flagged position at once, so its values also
        differ wherever those positions can still be reached.
        """
        return (self, *self._others)

    @cached_property
    def _others(self) -> tuple["Solution", ...]:
        found = {self.rank: self}
        while True:
            ranks = max(max(known.counts.values(), default=1) for known in found.values())
            missing = [rank for rank in range(ranks) if rank not in found]
            if not missing:
                return tuple(found.values())[1:]
            found.update({rank: recall(Solution, self.race, rank) for rank in missing})


def solve(race: Race, *, cache: bool = True, progress: Progress | None = None) -> Solution:
    """Finds an equilibrium of a race, and certifies it.

    Parameters
    ----------
    race
        The game. A subclass of `Race` that changes the rules is refused.
    cache
        Whether to read and write the solutions kept in memory and on disk.
    progress
        Is told the share of the work done, from 0 to 1.

    Returns
    -------
    Solution
        Its exploitability is at most 1e-9.

    Examples
    --------
    >>> round(solve(Race(goal=30, method="plan")).start[0], 4)
    0.5679
    """
    return (recall if cache else compute)(Solution, race, 0, progress)
