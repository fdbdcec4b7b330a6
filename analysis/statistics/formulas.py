"""From a researcher's formula to the numbers of a regression.

The notation is patsy's. What follows a `|` gets fixed effects, such as `| participant + turn`, or
in a mixed model a random intercept. A family may come first, as in `logit: hold ~ turn_total`.
"""

import re
from collections.abc import Sequence
from math import prod
from tokenize import TokenError
from typing import Any, Final, NamedTuple

import numpy as np
import pandas as pd
import patsy
from numpy.typing import NDArray
from patsy.categorical import guess_categorical
from patsy.tokens import python_tokenize

from solver.errors import InputError, TooLargeError, unknown

MOST_TERMS: Final = 100
FAMILIES: Final = {
    "ols": "Least squares",
    "logit": "Logit",
    "probit": "Probit",
    "mixed": "Mixed model",
    "interval": "Interval regression",
}
_NAMES: Final = patsy.EvalEnvironment([{"np": np}])

Codes = NDArray[np.intp]


class Matrices(NamedTuple):
    """All have the same rows. Their index is each row's place in the data."""

    outcome: pd.Series
    terms: pd.DataFrame
    fixed_effects: dict[str, Codes]


def family_of(formula: str) -> tuple[str, str]:
    """The family, and the rest. No outcome has a colon in it, so one before the ~ ends a family."""
    named = re.match(r"\s*(\w+)\s*:(?=.*~)(.*)", formula, re.DOTALL)
    if not named:
        return "ols", formula
    family, rest = named[1].lower(), named[2].strip()
    if family not in FAMILIES:
        raise unknown(f"family in {formula!r}:", family, FAMILIES)
    if family == "mixed":
        rest = re.sub(r"\+\s*\(\s*1\s*\|\s*(\w+)\s*\)(.*)", r"\2 | \1", rest)
    return family, rest


def columns_in(formula: str, columns: Sequence[str]) -> list[str]:
    """Those of the columns that the formula names."""
    return [name for name in columns if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", formula)]


def matrices(data: pd.DataFrame, formula: str) -> Matrices:
    """Leaves out the rows that lack one of the formula's variables."""
    used = _complete_rows(data[columns_in(formula, list(map(str, data)))].reset_index(drop=True))
    _refuse_spoilt_numbers(data[list(used)], formula)
    try:
        found = _build(used, formula) if len(used) else None
    except InputError:
        raise
    except (patsy.PatsyError, SyntaxError, TokenError, TypeError, ValueError) as error:
        raise _explain(error, formula, data) from None
    if found is None or found.outcome.empty:
        raise InputError(f"No row has all the variables of the formula {formula!r}.")
    if not (np.isfinite(found.terms).all(axis=None) and np.isfinite(found.outcome).all()):
        raise InputError(f"The formula {formula!r} gives an infinite value, as log(0) does.")
    return found


def _refuse_spoilt_numbers(data: pd.DataFrame, formula: str) -> None:
    """One word among numbers makes the column text, which would enter as a set of dummies."""
    for name in data.select_dtypes(["str", "object"]):
        cells = data[name][data[name] != ""].value_counts()
        words = cells[pd.to_numeric(cells.index.str.replace(",", "."), errors="coerce").isna()]
        asked_for = re.search(
            rf"(C\(\s*|\|.*){re.escape(name)}\b|{re.escape(name)}\s*[=!]=", formula
        )
        is_label = name in ("treatment", "session", "cluster", "participant", "game")
        if 0 < 2 * len(words) < len(cells) - len(words) and not (asked_for or is_label):
            raise InputError(
                f"The column {name} holds numbers, but also {words.index[0]!r}. Empty such cells, "
                f"or write C({name}) for a dummy for each value."
            )


def _build(data: pd.DataFrame, formula: str) -> Matrices:
    model, effects = _parse(formula)
    too_many = TooLargeError(f"The formula {formula!r} has over {MOST_TERMS} terms, the limit.")
    widths = {term: _least_columns(term, data) for term in model.rhs_termlist}
    # A control with very many levels needs no row for each, so it becomes fixed effects.
    while sum(widths.values()) > MOST_TERMS:
        widest = max(widths, key=widths.__getitem__)
        if widths.pop(widest) == 1 or len(widest.factors) > 1 or not any(t.factors for t in widths):
            raise too_many
        effects.append(widest)
    if len(model.lhs_termlist) != 1 or _least_columns(model.lhs_termlist[0], data) > 1:
        raise _lopsided(formula)
    model = patsy.ModelDesc(model.lhs_termlist, list(widths))
    designs = patsy.incr_dbuilders(model, lambda: iter([data]), _NAMES)
    if len(designs[1].column_names) > MOST_TERMS:
        raise too_many
    outcome, terms = patsy.build_design_matrices(designs, data, return_type="dataframe")
    if effects:
        terms = terms.drop(columns="Intercept", errors="ignore")
    if outcome.shape[1] != 1 or terms.columns.empty:
        raise _lopsided(formula)
    codes = {term.name(): _codes(term, data.loc[terms.index]) for term in effects}
    return Matrices(outcome.iloc[:, 0], terms, codes)


def _parse(formula: str) -> tuple[patsy.ModelDesc, list[patsy.Term]]:
    """The model, and the terms after its bars. A bar within brackets is Python's "or"."""
    depth, bars = 0, []
    formula = formula.replace("\n", " ").strip()
    for _, token, origin in python_tokenize(formula):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "|" and not depth:
            bars.append(origin.start)
    pieces = [formula[a + 1 : b] for a, b in zip([-1, *bars], [*bars, None], strict=True)]
    model, *rest = map(patsy.ModelDesc.from_formula, pieces)
    if any(piece.lhs_termlist or not any(t.factors for t in piece.rhs_termlist) for piece in rest):
        raise InputError(f"In {formula!r}, | must be followed by what gets fixed effects.")
    return model, [term for piece in rest for term in piece.rhs_termlist if term.factors]


def _values(factor: patsy.EvalFactor, data: pd.DataFrame) -> tuple[Any, bool]:
    """A factor's values, and whether they are categories. None for a spline or the like."""
    state: dict[str, Any] = {}
    if factor.memorize_passes_needed(state, _NAMES):
        return None, False
    values = factor.eval(state, data)
    wrapped_in_c = hasattr(values, "contrast")
    return np.asarray(values.data if wrapped_in_c else values), guess_categorical(values)


def _least_columns(term: patsy.Term, data: pd.DataFrame) -> int:
    """Counted before patsy builds them, which takes memory in the square of their number."""
    factors = (_values(factor, data) for factor in term.factors)
    return prod(max(len(pd.unique(values)) - 1, 1) for values, levels in factors if levels)


def _codes(term: patsy.Term, data: pd.DataFrame) -> Codes:
    values = pd.DataFrame({f.name(): _values(f, data)[0] for f in term.factors}, data.index)
    return np.asarray(values.groupby(list(values), dropna=False).ngroup())


def _complete_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Patsy takes numpy's own types only, and would make two columns of a true-or-false one."""
    complete = frame.dropna()
    numeric = set(complete.select_dtypes(["number", "bool"]))
    plain = {name: object for name in complete if name not in numeric}
    whole = dict.fromkeys(complete.select_dtypes(["Int64", "bool"]), "int64")
    return complete.astype(plain | whole)


def _lopsided(formula: str) -> InputError:
    return InputError(f"The formula {formula!r} needs one number left of ~, and terms right.")


def _explain(error: Exception, formula: str, data: pd.DataFrame) -> InputError:
    if isinstance(error.__cause__, NameError) and error.__cause__.name:
        return unknown(f"variable in {formula!r}:", error.__cause__.name, map(str, data))
    if re.search(r"\(\s*1\s*\|", formula):
        return InputError(
            f"{formula!r} asks for random effects: begin it with mixed:. For fixed ones, end it in "
            "| NAME."
        )
    reason = getattr(error, "message", error)
    return InputError(f"The formula {formula!r} cannot be used: {reason}.")
