"""The regressions that statsmodels fits: logit, probit, mixed and interval.

Near its estimate, each is a weighted least squares on a working outcome (McCullagh and Nelder 1989,
Generalized Linear Models, section 2.5). The adjusted jackknife is applied to that, with the spread
of an interval regression and the variances of a mixed model held at their estimates.
"""

import warnings
from typing import Any, Final

import numpy as np
import pandas as pd
from scipy.special import log_ndtr
from statsmodels.base.model import GenericLikelihoodModel
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS
from statsmodels.regression.mixed_linear_model import MixedLM

from analysis.statistics.formulas import Codes
from analysis.statistics.jackknife import Floats
from solver.errors import InputError

_FAR: Final = 1e4
"""An open end, in standard deviations."""


class IntervalRegression(GenericLikelihoodModel):
    """A normal outcome that is known only to lie between two ends, either of which may be open.

    `endog` has the two ends as its columns. The last parameter is the logarithm of the spread.
    """

    def __init__(self, endog: Any, exog: Any, **options: Any) -> None:
        super().__init__(endog, exog, extra_params_names=["log_sigma"], **options)

    def by_row(self, params: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The log likelihood, its slopes in the mean and in log_sigma, and minus its curvature."""
        sigma = np.exp(params[-1])
        low, high = ((self.endog.T - self.exog @ params[:-1]) / sigma).clip(-_FAR, _FAR)
        # Mirrored into the lower tail, where small probabilities keep their digits.
        near, far = log_ndtr(np.where(low > 0, [-low, -high], [high, low]))
        logs = near + np.log1p(-np.exp(far - near))
        at_low, at_high = np.exp(-(np.array([low, high]) ** 2) / 2 - logs) / np.sqrt(2 * np.pi)
        slope, in_spread = (at_low - at_high) / sigma, low * at_low - high * at_high
        return logs, slope, in_spread, (slope**2 - in_spread / sigma**2).clip(1e-12)

    def loglikeobs(self, params: Floats) -> Floats:
        return self.by_row(params)[0]

    def score_obs(self, params: Floats, **_: Any) -> Floats:
        _logs, slope, in_spread, _curvature = self.by_row(params)
        return np.column_stack([slope[:, None] * self.exog, in_spread])

    def score(self, params: Floats) -> Floats:
        return np.asarray(self.score_obs(params).sum(axis=0))

    def hessian(self, params: Floats) -> Floats:
        steps = np.diag(1e-5 / np.r_[abs(self.exog).max(axis=0), 1])
        return np.array(
            [(self.score(params + s) - self.score(params - s)) / (2 * s.sum()) for s in steps]
        )


def fit(family: str, outcome: Any, terms: pd.DataFrame, clusters: Codes, groups: Codes) -> Any:
    """statsmodels' result, with its own clustered errors. `groups` get the random intercepts."""
    clustered: dict[str, Any] = {}
    # statsmodels divides by the clusters less one, and by the rows less the parameters.
    if clusters.max() and len(terms) > terms.shape[1] + 1:
        clustered = {"cov_type": "cluster", "cov_kwds": {"groups": clusters}}
    with warnings.catch_warnings(action="ignore"):
        if family == "ols":
            return OLS(outcome, terms).fit(**clustered)
        if family == "mixed":
            # The default search can fail where people hardly differ, and their variance is near 0.
            return MixedLM(outcome, terms, groups).fit(method="powell")
        if family == "interval":
            middle = outcome.where(np.isfinite(outcome)).mean(axis=1)
            rough = OLS(middle, terms).fit()
            model = IntervalRegression(outcome, terms)
            start = np.r_[rough.params, np.log(max(rough.resid.std(), 1e-3))]
            start = model.fit(start, method="bfgs", maxiter=500, disp=0, skip_hessian=True).params
            return model.fit(start, method="newton", maxiter=30, disp=0, **clustered)
        if not outcome.isin([0, 1]).all():
            raise InputError(f"A {family} needs an outcome of 0 or 1, unlike {outcome.name}.")
        link = families.links.Logit() if family == "logit" else families.links.Probit()
        return GLM(outcome, terms, families.Binomial(link)).fit(**clustered)


@np.errstate(over="ignore", invalid="ignore")
def working_regression(result: Any, groups: Codes) -> tuple[Floats, Floats] | None:
    """The outcome and the regressors. None where the fit has no finite estimate."""
    model, params = result.model, np.asarray(result.params)
    if isinstance(model, MixedLM):
        if not result.scale > 0:
            return None
        ratio = float(np.asarray(result.cov_re)[0, 0]) / result.scale
        share = 1 - (1 + ratio * np.bincount(groups)[groups]) ** -0.5
        both = pd.DataFrame(np.column_stack([model.endog, model.exog]))
        both -= both.groupby(groups).transform("mean").mul(share, axis=0)
        return both[0].to_numpy(), both.drop(columns=0).to_numpy()
    index = model.exog @ params[: model.exog.shape[1]]
    if isinstance(model, IntervalRegression):
        logs, slope, _, weight = model.by_row(params)
        settled = result.mle_retvals["converged"] and logs.mean() < -1e-6
    else:
        slope, weight = model.score_factor(params), model.hessian_factor(params, observed=False)
        settled = result.converged and result.deviance > 1e-6
    if not (settled and np.isfinite(slope + weight).all()):
        return None
    root = np.sqrt(weight.clip(1e-12))
    return root * index + slope / root, root[:, None] * model.exog
