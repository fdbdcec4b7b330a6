"""Differences between treatments in the means of a log's columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import pandas as pd

from analysis.findings import as_table
from analysis.report import ReportTable
from analysis.report.document import shown
from analysis.statistics.comparisons import holm
from analysis.statistics.estimate import Estimate
from analysis.statistics.jackknife import Jackknife, difference

Pair = tuple[str, str]


def pairs_of(labels: Iterable[str], primary: Pair | None = None) -> list[Pair]:
    """Every pair of treatments, with the primary one first, and the way round that it was named."""
    pairs = list(combinations(sorted(labels), 2))
    others = [pair for pair in pairs if set(pair) != set(primary or ())]
    return [primary, *others] if primary and len(others) < len(pairs) else pairs


def contrasts(
    rows: pd.DataFrame, values: Sequence[str], pairs: Sequence[Pair], primary: Pair | None = None
) -> list[dict[str, Any]]:
    """For each pair, the first's mean of each of the columns `values`, less the second's.

    A matching group that met both treatments is compared with itself. Such a contrast also has
    `first_part`, from each person's first part alone, and `order_effect`: the contrast where the
    first treatment came earlier, less the contrast where it came later.
    """
    found = [_contrast(rows[rows["treatment"].isin(pair)], values, pair) for pair in pairs]
    named = pairs.index(primary) if primary in pairs else None
    adjusted = {name: holm([each[name].p_value for each in found], named) for name in values}
    return [
        each | {"primary": at == named, "adjusted_p_values": {n: adjusted[n][at] for n in values}}
        for at, each in enumerate(found)
    ]


def contrast_tables(
    found: Sequence[Mapping[str, Any]], measures: Mapping[str, tuple[str, float]]
) -> Iterator[ReportTable]:
    """Tests of the contrasts, and checks of those made within people.

    `measures` gives each column's heading, and the factor that turns it into the units shown.
    """
    tests, checks = [], []
    for each in found:
        for name, (heading, factor) in measures.items():
            if pd.isna(each[name].estimate):
                continue
            first, second = each["treatments"]
            row = {"first": first, "second": second, "measure": heading}
            tests.append(row | {"difference": each[name].scaled(factor), **_tests(each, name)})
            if each["paired"]:
                checks.append(row | {key: each[key][name].scaled(factor) for key in _CHECKS})
    if tests:
        note = (
            "The first less the second. Matching groups that met both treatments are compared with "
            "themselves."
        )
        note += " Adjusted p is Holm's, over a measure's contrasts." * (len(found) > 1)
        for first, second in (each["treatments"] for each in found if each["primary"]):
            note += f" The primary contrast is {first} less {second}, and is not adjusted."
        frame = as_table(tests).drop(columns=["adjusted"] * (len(found) == 1))
        yield ReportTable("contrast_tests", "Tests of the differences", frame, note, *_STYLE)
    if checks:
        note = (
            "The first part alone compares different people. The effect of order is the difference "
            "where the first treatment came earlier, less that where it came later. Both need "
            "groups in each order."
        )
        title = "The first part alone, and the effect of order"
        yield ReportTable("order_checks", title, as_table(checks), note, *_STYLE)


_CHECKS = ("first_part", "order_effect")
_STYLE = (
    {"p_value": "p", "adjusted": "p"} | dict.fromkeys(("difference", *_CHECKS), "+,.3f"),
    {"p_value": "p", "adjusted": "Adjusted p", "order_effect": "Effect of order"},
)


def _tests(contrast: Mapping[str, Any], name: str) -> dict[str, float]:
    return {"p_value": contrast[name].p_value, "adjusted": contrast["adjusted_p_values"][name]}


def _contrast(rows: pd.DataFrame, values: Sequence[str], pair: Pair) -> dict[str, Any]:
    def gap(among: pd.DataFrame, name: str) -> Jackknife:
        cells = among[name].astype(float)
        return difference(cells, among["cluster"], among["treatment"] == pair[0])

    found: dict[str, Any] = {"treatments": list(pair)}
    found |= {name: gap(rows, name).estimate() for name in values}
    places = rows.groupby(["cluster", "treatment"])["part"].min().unstack()
    places = places.reindex(columns=list(pair))
    lead = places[pair[1]] - places[pair[0]]
    earlier, later = (rows[rows["cluster"].isin(lead.index[side])] for side in (lead > 0, lead < 0))
    found["paired"] = not (earlier.empty and later.empty)
    if found["paired"]:
        opening = rows[rows["part"] == 1]
        found["first_part"] = {name: gap(opening, name).estimate() for name in values}
        found["order_effect"] = {
            name: (gap(earlier, name) - gap(later, name)).estimate() for name in values
        }
    return found


def one_cluster_warnings(treatments: Iterable[Mapping[str, Any]]) -> list[str]:
    alone = [each["treatment"] for each in treatments if each["clusters"] < 2]
    return [f"{label}: one cluster gives no intervals." for label in alone]


def stated(value: Estimate, style: str) -> str:
    """An estimate in a sentence, with its interval if it has one."""
    estimate, low, high = (shown(end, style) for end in (value.estimate, value.low, value.high))
    return estimate if pd.isna(value.low) else f"{estimate} [{low}, {high}]"
