"""Linear regressions by formula, with intervals that hold when clusters are few.

Standard errors come from leaving out one cluster at a time (CV3), with Student's t on one degree of
freedom fewer than there are clusters. A yes-or-no outcome gives a linear probability model.
A formula that ends in `| participant` gives each participant, or the like, a fixed effect.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import patsy
from scipy.special import stdtr

from analysis.report import Table
from analysis.statistics.clustered import margin
from solver.errors import InputError, TooLargeError, unknown

MOST_TERMS = 100


def regress(data: pd.DataFrame, formula: str) -> pd.DataFrame:
    """A row for each term: estimate, estimate_low, estimate_high, std_error, p_value, n, clusters.

    `data` needs a `cluster` column. Rows that lack one of the formula's variables are left out.
    A formula is Python code, in patsy's notation; `np` is numpy.
    """
    from statsmodels.regression.linear_model import OLS

    outcome, terms = _matrices(data, formula)
    clusters = pd.factorize(data["cluster"].to_numpy()[terms.index])[0]
    groups = int(clusters.max()) + 1
    estimate = OLS(outcome, terms).fit().params.to_numpy()
    error = np.sqrt(_jackknife(terms.to_numpy(), outcome.to_numpy(), clusters, estimate))
    half = margin(error**2, groups)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = 2 * stdtr(groups - 1, -np.abs(estimate / error))
    return pd.DataFrame(
        {
            "term": terms.columns,
            "estimate": estimate,
            "estimate_low": estimate - half,
            "estimate_high": estimate + half,
            "std_error": error,
            "p_value": p_value,
            "n": len(terms),
            "clusters": groups,
        }
    )


def columns_in(formula: str, columns: Sequence[str]) -> list[str]:
    """Those of the columns that the formula names."""
    return [name for name in columns if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", formula)]


def regression_tables(fits: Mapping[str, pd.DataFrame]) -> Iterator[Table]:
    """A researcher's own regressions, by formula, for a report."""
    for number, (formula, fit) in enumerate(fits.items(), 1):
        note = f"{fit['n'][0]:,} choices in {fit['clusters'][0]:,} clusters. Least squares."
        formats = {"estimate": ".4g", "std_error": ".3g", "p_value": "p"}
        frame = fit.drop(columns=["n", "clusters"])
        yield Table(f"regression_{number}", formula, frame, note, formats, {"p_value": "p"})


def _matrices(data: pd.DataFrame, formula: str) -> tuple[pd.Series, pd.DataFrame]:
    used = _complete_rows(data[columns_in(formula, list(map(str, data)))].reset_index(drop=True))
    if len(used) == 0:
        raise InputError(f"No choice has all the variables of the formula {formula!r}.")
    model, unit = _split(formula, data)
    environment = patsy.EvalEnvironment([{"np": np}])
    try:
        designs = patsy.incr_dbuilders(model, lambda: iter([used]), environment)
        if len(designs[1].column_names) > MOST_TERMS:
            raise TooLargeError(f"The formula {formula!r} has over {MOST_TERMS} terms, the limit.")
        outcome, terms = patsy.build_design_matrices(designs, used, return_type="dataframe")
    except (patsy.PatsyError, SyntaxError) as error:
        raise _explain(error, formula, data) from None
    if unit:
        terms = terms.drop(columns="Intercept", errors="ignore")
    if outcome.shape[1] != 1 or terms.empty:
        raise InputError(f"The formula {formula!r} needs one number left of ~, and terms right.")
    if not (np.isfinite(terms).all(axis=None) and np.isfinite(outcome).all(axis=None)):
        raise InputError(f"The formula {formula!r} gives an infinite value, as log(0) does.")
    sizes = np.linalg.norm(terms, axis=0).clip(1e-300)
    if unit:
        outcome, terms = (m - m.groupby(used[unit]).transform("mean") for m in (outcome, terms))
    if np.linalg.matrix_rank(terms / sizes, tol=1e-9) < terms.shape[1]:
        within = f" within each {unit}" * bool(unit)
        raise InputError(f"In {formula!r}, a term is constant{within} or follows from the others.")
    return outcome.iloc[:, 0], terms


def _split(formula: str, data: pd.DataFrame) -> tuple[str, str]:
    """The part for patsy, and the column whose values have fixed effects, if any."""
    parts = re.fullmatch(r"(.*)\|\s*(\w+)\s*", formula)
    if parts is None:
        return formula, ""
    model, unit = parts.groups()
    if unit not in data:
        raise unknown(f"variable in {formula!r}:", unit, map(str, data))
    # Otherwise, leaving out a cluster would change the other clusters' fixed effects.
    if (data.groupby(unit)["cluster"].nunique() > 1).any():
        raise InputError(
            f"In {formula!r}, a fixed effect spans clusters. Write + C({unit}) for | {unit}."
        )
    return model, unit


def _complete_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Patsy takes numpy's own types only, and would make two columns of a true-or-false one."""
    complete = frame.dropna()
    numeric = set(complete.select_dtypes(["number", "bool"]))
    plain = {name: object for name in complete if name not in numeric}
    whole = dict.fromkeys(complete.select_dtypes(["Int64", "bool"]), "int64")
    return complete.astype(plain | whole)


def _explain(error: Exception, formula: str, data: pd.DataFrame) -> InputError:
    if isinstance(error.__cause__, NameError) and error.__cause__.name:
        return unknown(f"variable in {formula!r}:", error.__cause__.name, map(str, data))
    reason = getattr(error, "message", error)
    return InputError(f"The formula {formula!r} cannot be used: {reason}.")


def _jackknife(
    terms: np.ndarray, outcome: np.ndarray, clusters: np.ndarray, estimate: np.ndarray
) -> np.ndarray:
    """The variance of each coefficient."""
    groups = clusters.max() + 1
    if groups < 2:
        return np.full(len(estimate), np.nan)
    # On a common scale, so that a large covariate does not swamp the others in the inverse.
    scale = np.linalg.norm(terms, axis=0)
    terms = terms / scale
    moments, products = terms.T @ terms, terms.T @ outcome
    squares = np.zeros(len(estimate))
    for rows in np.split(np.argsort(clusters), np.cumsum(np.bincount(clusters))[:-1]):
        own = terms[rows]
        without = np.linalg.lstsq(moments - own.T @ own, products - own.T @ outcome[rows], 1e-12)[0]
        squares += (without / scale - estimate) ** 2
    return np.asarray(squares * (groups - 1) / groups)
