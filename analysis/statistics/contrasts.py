"""Differences between treatments, for every game and every quantity.

A treatment's quantities come as jackknives, so a difference is a subtraction, and matching groups
that met both treatments are compared with themselves.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.statistics.comparisons import holm, permutation_test, rank_test
from analysis.statistics.jackknife import Jackknife, mean, without_interval

Pair = tuple[str, str]
Entry = dict[str, Any]
"""What was found of a treatment or a contrast, by name. Every estimate in it is an `Estimate`."""
Quantities = Mapping[str, Mapping[str, Jackknife]]
"""By treatment, and then by name."""


class Parts(NamedTuple):
    """What it takes to check a contrast within people for the effect of order."""

    rows: pd.DataFrame
    """Any table with `treatment`, `cluster` and `part`."""
    first: Callable[[], Quantities]
    """From each person's first part alone."""
    among: Callable[[pd.Index], Quantities]
    """From these clusters alone."""


def pairs_of(rows: pd.DataFrame, primary: Pair | None = None) -> list[Pair]:
    """Every pair of treatments, with the primary one first, and the way round that it was named.

    People who chose their treatment differ from those who did not, so theirs is in no pair.
    """
    assigned = rows[rows["self_chosen"] == 0] if "self_chosen" in rows else rows
    pairs = list(combinations(sorted(map(str, assigned["treatment"].unique())), 2))
    others = [pair for pair in pairs if set(pair) != set(primary or ())]
    return [primary, *others] if primary and len(others) < len(pairs) else pairs


def contrasts(
    quantities: Quantities,
    pairs: Sequence[Pair],
    primary: Pair | None = None,
    parts: Parts | None = None,
    tested: str = "",
) -> list[Entry]:
    """For each pair, the first's quantities less the second's, with Holm's p-values.

    The quantity `tested` also gets a permutation test, as `p_value`, and a rank test. A contrast
    within people also has `first_part`, and `order_effect`: the contrast where the first treatment
    came earlier, less the contrast where it came later.
    """
    found = [_contrast(quantities, pair, parts, tested) for pair in pairs]
    named = next((at for at, pair in enumerate(pairs) if set(pair) == set(primary or ())), None)
    adjusted = {
        name: holm([c["p_value"] if name == tested else c[name].p_value for c in found], named)
        for name in _names(quantities)
    }
    return [
        each
        | {"primary": at == named, "adjusted_p_values": {n: p[at] for n, p in adjusted.items()}}
        for at, each in enumerate(found)
    ]


def contrasts_of_means(
    rows: pd.DataFrame, columns: Sequence[str], pairs: Sequence[Pair], primary: Pair | None = None
) -> list[Entry]:
    """`contrasts` of the means of these columns."""

    def means(among: pd.DataFrame) -> Quantities:
        sides = {label: among[among["treatment"] == label] for pair in pairs for label in pair}
        return {
            label: {name: mean(own[name].astype(float), own["cluster"]) for name in columns}
            for label, own in sides.items()
        }

    parts = Parts(
        rows,
        lambda: means(rows[rows["part"] == 1]),
        lambda clusters: means(rows[rows["cluster"].isin(clusters)]),
    )
    return contrasts(means(rows), pairs, primary, parts)


def on_groups(first: Jackknife, second: Jackknife) -> tuple[Any, ...]:
    """The arguments of `permutation_test` and `rank_test`: a group is one observation."""
    means = [side.by_cluster() for side in (first, second)]
    sizes = pd.concat(
        side.weights.iloc[:, 0][own.index] for side, own in zip((first, second), means, strict=True)
    ).to_numpy()
    both = pd.concat(means)
    return both.to_numpy() * sizes, both.index, np.arange(len(both)) < len(means[0]), sizes


def _contrast(quantities: Quantities, pair: Pair, parts: Parts | None, tested: str) -> Entry:
    found = {"treatments": pair, **_differences(quantities, pair, tested)}
    sides = (_sides(quantities, pair, name) for name in _names(quantities))
    found["paired"] = any(a.changes.index.isin(b.changes.index).any() for a, b in sides)
    if tested:
        found["rank_p_value"] = rank_test(*on_groups(*_sides(quantities, pair, tested))).p_value
    if found["paired"] and parts and parts.rows["part"].max() > 1:
        found["first_part"] = _differences(parts.first(), pair, tested)
        found["order_effect"] = _order_effect(parts, pair, tested)
    return found


def _differences(quantities: Quantities, pair: Pair, tested: str) -> Entry:
    sides = {name: _sides(quantities, pair, name) for name in _names(quantities)}
    found: Entry = {name: (first - second).estimate() for name, (first, second) in sides.items()}
    if tested:
        found["p_value"] = permutation_test(*on_groups(*sides[tested])).p_value
    return found


def _order_effect(parts: Parts, pair: Pair, tested: str) -> Entry:
    places = parts.rows.groupby(["cluster", "treatment"])["part"].min().unstack()
    lead = places[pair[1]] - places[pair[0]]
    earlier, later = parts.among(lead.index[lead > 0]), parts.among(lead.index[lead < 0])
    found: Entry = {}
    for name in _names(earlier):
        (a, b), (c, d) = _sides(earlier, pair, name), _sides(later, pair, name)
        found[name] = ((a - b) - (c - d)).estimate()
        if name == tested:
            gaps = pd.concat([a.by_cluster() - b.by_cluster(), c.by_cluster() - d.by_cluster()])
            found["p_value"] = permutation_test(gaps, gaps.index, lead[gaps.index] > 0).p_value
    return found


def _names(quantities: Quantities) -> list[str]:
    return list(dict.fromkeys(name for own in quantities.values() for name in own))


def _sides(quantities: Quantities, pair: Pair, name: str) -> tuple[Jackknife, Jackknife]:
    first, second = (quantities.get(label, {}).get(name) or without_interval() for label in pair)
    return first, second
