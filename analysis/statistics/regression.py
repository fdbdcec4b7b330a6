"""Regressions by formula, with the adjusted jackknife's intervals."""

from collections.abc import Iterator
from typing import Any, Final

import numpy as np
import pandas as pd

from analysis.statistics.estimate import Estimate
from analysis.statistics.formulas import Codes, Matrices, family_of, matrices
from analysis.statistics.jackknife import Floats, adjusted_error
from solver.errors import InputError, TooLargeError

MOST_LEVELS: Final = 500
"""Of fixed effects that need a column each."""
_TINY: Final = 1e-9


def regress(data: pd.DataFrame, formula: str) -> pd.DataFrame:
    """A row for each term: estimate, estimate_low, estimate_high, std_error, p_value, n, clusters.

    `data` needs a `cluster` column. Rows that lack one of the formula's variables are left out.
    A formula is Python code, in patsy's notation; `np` is numpy. A term that only one cluster can
    tell us about has no interval. Those that follow from others are named in `attrs["omitted"]`.
    """
    family, model, clusters, omitted = _prepared(data, formula)
    names, effects = model.terms.columns, list(model.fixed_effects)
    if family != "ols":
        from analysis.statistics.families import working_regression

        working = working_regression(*_fitted(data, family, model, clusters, formula))
        if working is None:
            raise InputError(f"{formula!r} has no finite estimate: a term foretells the outcome.")
        model = Matrices(pd.Series(working[0]), pd.DataFrame(working[1]), {})
    found = _least_squares(_Clusters(model, clusters, formula), len(names))
    table = pd.DataFrame(
        [(one.estimate, one.low, one.high, one.std_error, one.p_value) for one in found],
        columns=["estimate", "estimate_low", "estimate_high", "std_error", "p_value"],
    ).assign(n=len(clusters), clusters=clusters.max() + 1)
    table.insert(0, "term", names)
    table.attrs = {"family": family, "fixed_effects": effects, "omitted": omitted}
    return table


def statsmodels_fit(data: pd.DataFrame, formula: str) -> Any:
    """The same regression as statsmodels' own result, for its margins, predictions and tests."""
    family, model, clusters, _ = _prepared(data, formula)
    return _fitted(data, family, model, clusters, formula)[0]


def _prepared(data: pd.DataFrame, formula: str) -> tuple[str, Matrices, Codes, list[str]]:
    """The family, its numbers, each row's cluster, and the terms that had to be omitted."""
    family, rest = family_of(formula)
    if family == "interval":
        name = rest.partition("~")[0].strip()
        if not {f"{name}_low", f"{name}_high"} <= set(data):
            raise InputError(
                f"{formula!r} needs the columns {name}_low and {name}_high. In the race, write "
                "interval: aim ~ ..."
            )
        data = data.assign(**{name: data[f"{name}_low"].fillna(data[f"{name}_high"])})
    groups = {}
    if family == "mixed":
        rest, _, name = (part.strip() for part in rest.partition("|"))
        if (name := name or "participant") not in data:
            raise InputError(f"In {formula!r}, | must be followed by one column, such as cluster.")
        groups[name] = pd.factorize(data[name], use_na_sentinel=False)[0]
    model = matrices(data, rest)
    rows = model.terms.index
    clusters = pd.factorize(data["cluster"].to_numpy()[rows], use_na_sentinel=False)[0]
    omitted = list(model.terms.columns[_redundant(_Clusters(model, clusters, formula), model)])
    if len(omitted) == model.terms.shape[1]:
        within = f" within each {' and '.join(model.fixed_effects)}" if model.fixed_effects else ""
        raise InputError(f"In {formula!r}, every term is constant{within}.")
    effects = {name: pd.factorize(codes[rows])[0] for name, codes in groups.items()}
    kept = Matrices(
        model.outcome, model.terms.drop(columns=omitted), effects or model.fixed_effects
    )
    return family, kept, clusters, omitted


def _fitted(
    data: pd.DataFrame, family: str, model: Matrices, clusters: Codes, formula: str
) -> tuple[Any, Codes]:
    """statsmodels' result, and the groups of a mixed model."""
    from analysis.statistics.families import fit

    outcome, terms = model.outcome, model.terms
    groups = next(iter(model.fixed_effects.values()), clusters)
    if family == "interval":
        ends = data[[f"{outcome.name}_low", f"{outcome.name}_high"]].iloc[terms.index]
        outcome = (
            ends.set_axis(terms.index)
            .astype(float)
            .fillna(dict(zip(ends, (-np.inf, np.inf), strict=True)))
        )
    if family != "mixed" and model.fixed_effects:
        if sum(codes.max() + 1 for codes in model.fixed_effects.values()) > MOST_LEVELS:
            raise _too_many_levels(formula)
        for place, (name, codes) in enumerate(model.fixed_effects.items()):
            levels = pd.Series(codes, terms.index)
            terms = terms.join(pd.get_dummies(levels, name, drop_first=place > 0, dtype=float))
    try:
        return fit(family, outcome, terms, clusters, groups), groups
    except np.linalg.LinAlgError:
        raise InputError(f"{formula!r} cannot be fitted: these data do not pin it down.") from None


def _too_many_levels(formula: str) -> TooLargeError:
    return TooLargeError(
        f"In {formula!r}, the fixed effects have over {MOST_LEVELS} levels, the limit."
    )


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
            raise _too_many_levels(formula)

    @property
    def triangle(self) -> Floats:
        """R of the regressors' QR decomposition: a small matrix with the same X'X."""
        triangle = np.zeros((0, self.numbers.shape[1] - 1 + sum(self.levels)))
        for regressors, _ in self:
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, regressors]), mode="r"))
        return triangle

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


def _redundant(clusters: _Clusters, model: Matrices) -> list[int]:
    """The terms that follow from the fixed effects and the terms before them, as Stata omits."""
    triangle, count = clusters.triangle, model.terms.shape[1]
    kept, redundant = triangle[:, count:], []
    for term, column in enumerate(triangle.T[:count]):
        if np.linalg.norm(column - kept @ np.linalg.lstsq(kept, column, _TINY)[0]) > 10 * _TINY:
            kept = np.column_stack([kept, column])
        else:
            redundant.append(term)
    return redundant


def _least_squares(clusters: _Clusters, count: int) -> list[Estimate]:
    """The first `count` coefficients. One pass gives them and their change without each cluster."""
    # In a basis in which the regressors are orthonormal, X'X is the identity and b is X'y.
    _, lengths, axes = np.linalg.svd(clusters.triangle, full_matrices=False)
    basis = axes[lengths > _TINY].T / lengths[lengths > _TINY]
    terms, identity = basis[:count], np.eye(basis.shape[1])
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
