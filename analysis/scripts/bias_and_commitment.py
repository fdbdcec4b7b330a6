"""The bias, and the effect of commitment, by interval regression.

Run it from the report's folder, as `python scripts/bias_and_commitment.py`.

The total that someone held is not their aim: the last die overshot it. A turn only says that the
aim lay above the last total rolled at, and at most at the total held. A bust leaves the top open.
So we fit  aim = a + b * benchmark + normal noise  to those intervals, like Stata's intreg. The
slope b is free, since people need not follow the equilibrium from one position to the next. The
bias is the mean benchmark minus the mean fitted aim. Positive is cautious.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import ndtr
from statsmodels.base.model import GenericLikelihoodModel


class IntervalRegression(GenericLikelihoodModel):
    def loglikeobs(self, params: np.ndarray) -> np.ndarray:
        low, high = (self.endog.T - self.exog @ params[:-1]) / np.exp(params[-1])
        chance = np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low))
        return np.asarray(np.log(chance.clip(1e-300)))


def fit(own: pd.DataFrame) -> tuple[float, float, pd.Series]:
    """The bias, the slope, and how far each matching group moves the bias."""
    ends = own[["aim_low", "aim_high"]].fillna({"aim_low": -np.inf, "aim_high": np.inf})
    # With the benchmark centred, the constant is the mean aim.
    benchmark = own["benchmark"].mean()
    x = np.column_stack([np.ones(len(own)), (own["benchmark"] - benchmark) / 10])
    x = x if own["benchmark"].nunique() > 1 else x[:, :1]
    model = IntervalRegression(ends.to_numpy(), x, extra_params_names=["log_sigma"])
    start = np.r_[[benchmark, 5][: x.shape[1]], 2]
    params = model.fit(start, method="bfgs", maxiter=300, disp=0, skip_hessian=True).params
    slope = params[1] / 10 if x.shape[1] > 1 else 0
    # The usual clustered sandwich, kept by group, so that a difference can pair the groups.
    pull = model.score_obs(params) @ np.linalg.pinv(model.hessian(params))[0]
    pull += (1 - slope) * (own["benchmark"] - benchmark).to_numpy() / len(own)
    return benchmark - params[0], slope, pd.Series(pull, own.index).groupby(own["cluster"]).sum()


def stated(size: float, pulls: pd.Series) -> str:
    if (groups := len(pulls)) < 3:
        return f"{size:.2f} points (too few groups for an interval)"
    margin = stats.t.ppf(0.975, groups - 1) * np.sqrt(pulls @ pulls * groups / (groups - 1))
    return f"{size:.2f} points (95% interval {size - margin:.2f} to {size + margin:.2f})"


# Only an empty cell is missing, so that a treatment may be called "None".
options = {"keep_default_na": False, "na_values": "", "dtype": {"treatment": str}}
turns, estimates = (pd.read_csv(f"data/{name}.csv", **options) for name in ("turns", "estimates"))
mixture = (
    estimates[estimates["second"].isna()].groupby(["treatment", "quantity"])["estimate"].mean()
)
if (turns["actor"] == "simulated").any():
    print("Simulated subjects.")

fits = {}
for treatment, own in turns.groupby("treatment"):
    if own["aim_high"].isna().all() or own["aim_low"].isna().all():
        print(f"{treatment}: nobody stopped, or nobody rolled on, so there is no estimate.")
        continue
    bias, slope, pulls = fit(own)
    print(f"{treatment}: bias {stated(bias, pulls)}, slope on the benchmark {slope:.2f}")
    if not own["self_chosen"].any():
        fits[treatment] = bias, pulls
    if abs(bias - mixture.get((treatment, "bias"), bias)) > 1:
        allowed = mixture[treatment, "bias"]
        print(f"  This misleads here. With each person's own rule and noise, it is {allowed:.2f}.")

for first, second in combinations(fits, 2):
    (one, its), (other, theirs) = fits[first], fits[second]
    print(f"{first} minus {second}: {stated(one - other, its.sub(theirs, fill_value=0))}")

print(
    "\nThis takes each stop at face value, as the report's shortfall does. It would mislead where"
    "\nnoise comes at every choice: each roll is then a chance to stop by mistake, so unbiased"
    "\npeople look cautious in free roll, and commitment seems to help. It also misleads where"
    "\npeople count dice or choose at random. With under 20 groups, its intervals are too narrow."
)
