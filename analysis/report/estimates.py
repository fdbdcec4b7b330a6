"""Estimates laid out as tables: contrasts of means, and regressions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final

import pandas as pd

from analysis.report.document import ReportTable, shown
from analysis.statistics.estimate import Estimate, as_table
from analysis.statistics.formulas import FAMILIES, family_of

_CHECKS: Final = ("first_part", "order_effect")
_FORMATS: Final = {"p_value": "p", "adjusted": "p"} | dict.fromkeys(
    ("difference", *_CHECKS), "+,.3f"
)
_HEADINGS: Final = {"p_value": "p", "adjusted": "Adjusted p", "order_effect": "Effect of order"}


def stated(value: Estimate, style: str) -> str:
    """An estimate in a sentence, with its interval if it has one."""
    estimate, low, high = (shown(end, style) for end in (value.estimate, value.low, value.high))
    return estimate if pd.isna(value.low) else f"{estimate} [{low}, {high}]"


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
            p_values = {"p_value": each[name].p_value, "adjusted": each["adjusted_p_values"][name]}
            tests.append(row | {"difference": each[name].scaled(factor), **p_values})
            if "first_part" in each:
                checks.append(row | {key: each[key][name].scaled(factor) for key in _CHECKS})
    if tests:
        frame = as_table(tests)
        note = (
            "The first less the second. Matching groups that met both treatments are compared with "
            "themselves."
        )
        if len(found) > 1:
            note += " Adjusted p is Holm's, over a measure's contrasts."
        else:
            frame = frame.drop(columns="adjusted")
        for first, second in (each["treatments"] for each in found if each["primary"]):
            note += f" The primary contrast is {first} less {second}, and is not adjusted."
        title = "Tests of the differences"
        yield ReportTable("contrast_tests", title, frame, note, _FORMATS, _HEADINGS)
    if checks:
        note = (
            "The first part alone compares different people. The effect of order is the difference "
            "where the first treatment came earlier, less that where it came later. Both need "
            "groups in each order."
        )
        title = "The first part alone, and the effect of order"
        yield ReportTable("order_checks", title, as_table(checks), note, _FORMATS, _HEADINGS)


def regression_tables(fits: Mapping[str, pd.DataFrame]) -> Iterator[ReportTable]:
    """A researcher's own regressions: side by side if there are several, and then each alone."""
    if len(fits) > 1:
        yield _side_by_side(fits)
    for number, (formula, fit) in enumerate(fits.items(), 1):
        formats = {"estimate": ".4g", "std_error": ".3g", "p_value": "p"}
        frame, name = fit.drop(columns=["n", "clusters"]), f"regression_{number}"
        yield ReportTable(name, formula, frame, _about(fit), formats, {"p_value": "p"}, "estimate")


def term_label(term: str) -> str:
    """From game_number:treatment[T.commit] to "Game number × Treatment: commit"."""
    labels = []
    for factor in re.findall(r"(?:[^:\[(]|\[.*?\](?=:|$)|\(.*?\)(?=:|\[|$))+", term) or [term]:
        name, _, level = factor.removesuffix("]").partition("[")
        name = re.sub(r"^C\((\w+).*\)$", r"\1", name)
        if name.isidentifier():
            name = name.removeprefix("survey_").replace("_", " ")
            name = name[:1].upper() + name[1:]
        level = level.removeprefix("T.")
        labels.append(name if level in ("", "True") else f"{name}: {level}")
    return " × ".join(labels)


def _side_by_side(fits: Mapping[str, pd.DataFrame]) -> ReportTable:
    rows: dict[str, dict[str, float]] = {}
    headings, notes = {}, []
    for number, (formula, fit) in enumerate(fits.items(), 1):
        column, outcome = f"model_{number}", family_of(formula)[1].partition("~")[0].strip()
        headings[column] = f"({number}) {term_label(outcome)}"
        notes.append(f"({number}) {_about(fit)}")
        for term in fit.itertuples():
            cell = {column: term.estimate, f"{column}_std_error": term.std_error}
            rows.setdefault(term.term, {}).update(cell, **{f"{column}_p_value": term.p_value})
    terms = sorted(rows, key=lambda term: term == "Intercept")
    frame = pd.DataFrame({"term": term_label(term), **rows[term]} for term in terms)
    frame = frame[["term", *sorted(frame.columns[1:], key=lambda name: int(name.split("_")[1]))]]
    formats = dict.fromkeys(headings, ".3g")
    return ReportTable("regressions", "Regressions", frame, " ".join(notes), formats, headings)


def _about(fit: pd.DataFrame) -> str:
    family = fit.attrs["family"]
    about = f"{fit['n'][0]:,} observations in {fit['clusters'][0]:,} clusters. {FAMILIES[family]}"
    if effects := fit.attrs["fixed_effects"]:
        kind = "random intercepts" if family == "mixed" else "fixed effects"
        about += f", with {kind} for {' and '.join(effects)}"
    if omitted := fit.attrs["omitted"]:
        about += f". Omitted because of collinearity: {', '.join(omitted)}"
    return f"{about}."
