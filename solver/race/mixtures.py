"""Mixed equilibria, for the few cycles that have no pure one.

A seat's best policy depends on one number, its value b after its own bust. So in an equilibrium
each seat plays one policy, or mixes two neighbours on its menu with b at the point where they tie.
Every such support is tried, and Newton's method finds the weights that make each mixer indifferent.
"""

from typing import Final, NamedTuple

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.cycles import DISTINCT
from solver.race.policies import HIGH, LOW, SCORES, WINS
from solver.race.rolling import TIE

STEPS: Final = 12
NUDGE: Final = 1e-20j
"""An imaginary step, which gives derivatives that are exact to rounding."""
TOLERANCE: Final = 1e-13


class MixedEquilibrium(NamedTuple):
    values: Floats
    """`[seat, p]`, when it is that seat's turn; p counts from it."""
    caution: Floats
    """`[seat]`: the chance of the safer of its two policies, or 0 if it does not mix."""


def mixed_equilibria(menus: list[Floats], players: int) -> list[MixedEquilibrium]:
    """The equilibria within the menus of a cycle's distinct seats, least risk of busts first."""
    menus = _undominated([menu.clip(max=2) for menu in menus], players)
    if not all(map(len, menus)):
        return []
    supports = _grid([2 * len(menu) - 1 for menu in menus])
    bold, safe = _policies(menus, supports // 2), _policies(menus, (supports + 1) // 2)
    mixing = supports % 2 == 1
    with np.errstate(all="ignore"):
        caution = _indifferent(bold, safe, mixing, players)
        policies = bold + caution[..., None] * (safe - bold)
        values = _values(policies, players)
    bust = _bust_values(values) * (1 - TIE * ~mixing)
    fits = (bust >= bold[..., LOW] * (1 - TOLERANCE)) & (bust <= safe[..., HIGH] * (1 + TOLERANCE))
    valid = np.flatnonzero((fits & (caution >= 0) & (caution <= 1)).all(axis=1))
    found: list[MixedEquilibrium] = []
    for index in valid[np.argsort(-policies[valid, :, SCORES].sum(axis=1), kind="stable")]:
        if all(np.abs(values[index] - known.values).max() > DISTINCT for known in found):
            found.append(MixedEquilibrium(values[index], caution[index]))
    return found


def _grid(sizes: list[int]) -> Ints:
    return np.indices(sizes).reshape(len(sizes), -1).T


def _policies(menus: list[Floats], picks: Ints) -> Floats:
    return np.stack([menu[pick] for menu, pick in zip(menus, picks.T, strict=True)], axis=1)


def _values(policies: Floats, players: int) -> Floats:
    """`[..., seat, p]`: the sum over one lap of busts, and over all the laps after it."""
    seats, places = np.arange(policies.shape[-2])[:, None], np.arange(players)
    total, ends = np.zeros(1), np.zeros(1)
    for turn in range(players):
        mover = (seats + turn) % len(seats)
        total = total + (1 - ends) * policies[..., mover, WINS + (places - turn) % players]
        ends = ends + (1 - ends) * policies[..., mover, SCORES]
    return total / ends


def _bust_values(values: Floats) -> Floats:
    return np.roll(values[..., -1], -1, axis=-1)


def _undominated(menus: list[Floats], players: int) -> list[Floats]:
    """Drops the policies that are best for no b that the remaining policies can bring about."""
    while all(sizes := [len(menu) for menu in menus]):
        # Like seats mix independently, so they count apart here.
        seats = menus * (players // len(menus))
        policies = _policies(seats, _grid([len(menu) for menu in seats]))
        bust = _bust_values(_values(policies, players))
        low, high = bust.min(axis=0) * (1 - TOLERANCE), bust.max(axis=0) * (1 + TOLERANCE)
        menus = [
            menu[(menu[:, HIGH] >= low[seat]) & (menu[:, LOW] <= high[seat])]
            for seat, menu in enumerate(menus)
        ]
        if sizes == [len(menu) for menu in menus]:
            return menus
    return menus


def _indifferent(bold: Floats, safe: Floats, mixing: Floats, players: int) -> Floats:
    """`[support, seat]`: Newton's weights on the safer policies. NaN where it finds none."""
    seats = mixing.shape[1]
    identity = np.eye(seats)
    caution = mixing * 0.5
    # A seat's own weight cannot make it indifferent, unless a like seat shares that weight.
    live = mixing.sum(axis=1) * (players // seats) > 1
    caution[~live & mixing.any(axis=1)] = np.nan
    for _ in range(STEPS):
        if not live.any():
            break
        nudged = caution[live, None] + NUDGE * identity
        policies = bold[live, None] + nudged[..., None] * (safe - bold)[live, None]
        stuck = (1 - policies[..., SCORES]).prod(axis=-1, keepdims=True) ** (players // seats)
        gap = (_bust_values(_values(policies, players)) - bold[live, None, :, LOW]) * (1 - stuck)
        slopes = np.where(mixing[live, :, None], gap.imag.swapaxes(1, 2) / NUDGE.imag, identity)
        singular = ~(np.abs(np.linalg.det(slopes)) > 0)
        slopes[singular] = identity
        change = np.linalg.solve(slopes, (gap.real[:, 0] * mixing[live])[..., None])[..., 0]
        caution[live] -= change * mixing[live]
        live[live] = (np.abs(change).max(axis=1) > 1e-8) & (np.abs(caution[live]).max(axis=1) < 20)
    return caution
