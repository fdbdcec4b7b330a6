"""Least squares by formula, with the cluster jackknife's intervals.

A yes-or-no outcome gives a linear probability model.
"""

from collections.abc import Iterator, Mapping
from typing import Final

import numpy as np
import pandas as pd

from analysis.report import ReportTable
from analysis.statistics.estimate import Estimate
from analysis.statistics.formulas import Codes, Matrices, columns_in, matrices
from analysis.statistics.jackknife import Floats, adjusted_error
from solver.errors import InputError, TooLargeError

__all__ = ["columns_in", "regress", "regression_tables"]

MOST_LEVELS: Final = 500
"""Of fixed effects that need a column each."""
_TINY: Final = 1e-9


def regress(data: pd.DataFrame, formula: str) -> pd.DataFrame:
    """A row for each term: estimate, estimate_low, estimate_high, std_error, p_value, n, clusters.

    `data` needs a `cluster` column. Rows that lack one of the formula's variables are left out.
    A formula is Python code, in patsy's notation; `np` is numpy. A term that only one cluster can
    tell us about has no interval.
    """
    model = matrices(data, formula)
    clusters = pd.factorize(data["cluster"].to_numpy()[model.terms.index], use_na_sentinel=False)[0]
    found = _fit(_Clusters(model, clusters, formula), model, formula)
    table = pd.DataFrame(
        [(one.estimate, one.low, one.high, one.std_error, one.p_value) for one in found],
        columns=["estimate", "estimate_low", "estimate_high", "std_error", "p_value"],
    ).assign(n=len(clusters), clusters=clusters.max() + 1)
    table.insert(0, "term", model.terms.columns)
    table.attrs["fixed_effects"] = list(model.fixed_effects)
    return table


def regression_tables(fits: Mapping[str, pd.DataFrame]) -> Iterator[ReportTable]:
    """A researcher's own regressions, by formula, for a report."""
    for number, (formula, fit) in enumerate(fits.items(), 1):
        note = f"{fit['n'][0]:,} observations in {fit['clusters'][0]:,} clusters. Least squares"
        if effects := fit.attrs.get("fixed_effects"):
            note += f", with fixed effects for {' and '.join(effects)}"
        formats = {"estimate": ".4g", "std_error": ".3g", "p_value": "p"}
        frame, name = fit.drop(columns=["n", "clusters"]), f"regression_{number}"
        yield ReportTable(name, formula, frame, f"{note}.", formats, {"p_value": "p"}, "estimate")


class _Clusters:
    """Yields each cluster's regressors and outcome, one at a time to save memory.

    Fixed effects that lie within clusters are removed there. Those that span clusters change when
    one is left out, so they become dummies, after the terms.
    """

    def __init__(self, model: Matrices, clusters: Codes, formula: str) -> None:
        self.numbers = np.column_stack([model.outcome, model.terms])
        self.sizes = np.linalg.norm(self.numbers, axis=0).clip(1e-300)
        self.rows = np.split(np.argsort(clusters), np.cumsum(np.bincount(clusters))[:-1])
        self.within: list[Codes] = []
        self.across: list[Codes] = []
        for codes in sorted(model.fixed_effects.values(), key=np.max, reverse=True):
            spans = pd.Series(clusters).groupby(codes).nunique().max() > 1
            (self.across if spans else self.within).append(codes)
        self.levels = [codes.max() + 1 for codes in self.across]
        local = (
            sum(len(np.unique(codes[rows])) for codes in self.within[1:]) for rows in self.rows
        )
        if sum(self.levels) + max(local) > MOST_LEVELS:
            raise TooLargeError(
                f"In {formula!r}, the fixed effects have over {MOST_LEVELS} levels, the limit."
            )

    def __iter__(self) -> Iterator[tuple[Floats, Floats]]:
        for rows in self.rows:
            # On a common scale, so that a large covariate does not swamp the others.
            columns = [self.numbers[rows] / self.sizes]
            for codes, levels in zip(self.across, self.levels, strict=True):
                columns.append(np.eye(levels)[codes[rows]] / np.sqrt(len(codes)))
            own = _without_effects(np.hstack(columns), [codes[rows] for codes in self.within])
            yield own[:, 1:], own[:, 0]


def _without_effects(numbers: Floats, effects: list[Codes]) -> Floats:
    if not effects:
        return numbers
    dummies = [codes[:, None] == np.unique(codes) for codes in effects[1:]]
    both = pd.DataFrame(np.hstack([numbers, *dummies]))
    centred = (both - both.groupby(effects[0]).transform("mean")).to_numpy()
    numbers, others = np.hsplit(centred, [numbers.shape[1]])
    return np.asarray(numbers - others @ np.linalg.lstsq(others, numbers, _TINY)[0])


def _fit(clusters: _Clusters, model: Matrices, formula: str) -> list[Estimate]:
    # In a basis in which the regressors are orthonormal, X'X is the identity and b is X'y.
    basis = _orthonormal(clusters, model, formula)
    terms, identity = basis[: model.terms.shape[1]], np.eye(basis.shape[1])
    fitted = sum((x @ basis).T @ y for x, y in clusters)
    changes, without, own = [], [], []
    rests_on_one = np.zeros(len(terms), bool)
    for regressors, outcome in clusters:
        x = regressors @ basis
        moments = x.T @ x
        left, directions = np.linalg.eigh(identity - moments)
        along, lost = terms @ directions, left < 10 * _TINY
        rests_on_one |= (along[:, lost] ** 2).sum(axis=1) > _TINY * (along**2).sum(axis=1)
        without.append((along[:, ~lost] / left[~lost]) @ directions[:, ~lost].T)
        own.append(without[-1] @ moments)
        changes.append(-without[-1] @ (x.T @ (outcome - x @ fitted)))
    found = []
    for k, term in enumerate(terms):
        # Rounding error is no finding, as it would be where the outcome never varies.
        noise = 1e-13 * np.linalg.norm(term)
        value = float(term @ fitted) if abs(term @ fitted) > noise else 0.0
        change, *design = (np.array([each[k] for each in part]) for part in (changes, without, own))
        error = (np.nan, np.nan)
        if not rests_on_one[k]:
            error = adjusted_error(change * (abs(change) > noise), identity, term, *design)
        units = float(clusters.sizes[0] / clusters.sizes[k + 1])
        found.append(Estimate.from_error(value, *error).scaled(units))
    return found


def _orthonormal(clusters: _Clusters, model: Matrices, formula: str) -> Floats:
    """The matrix that turns the regressors into orthonormal ones, less any redundant dummies."""
    triangle = np.zeros((0, model.terms.shape[1] + sum(clusters.levels)))
    for regressors, _ in clusters:
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, regressors]), mode="r"))
    _, lengths, directions = np.linalg.svd(triangle, full_matrices=False)
    kept = lengths > _TINY
    if ((directions[kept] ** 2).sum(axis=0)[: model.terms.shape[1]] < 1 - _TINY).any():
        within = f" within each {' and '.join(model.fixed_effects)}" * bool(model.fixed_effects)
        raise InputError(f"In {formula!r}, a term is constant{within} or follows from the others.")
    return np.asarray(directions[kept].T / lengths[kept])
