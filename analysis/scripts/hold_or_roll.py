"""Hold or roll: a logit of each choice, and a hazard model of each turn.

Run it from the report's folder, as `python scripts/hold_or_roll.py`. Errors are clustered by
matching group. With under 20 groups they are too small, and `jrg analyze --formula "logit: ..."`
gives intervals that hold.
"""

import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.duration.hazard_regression import PHReg

# Only an empty cell is missing, so that a treatment may be called "None".
options = {"keep_default_na": False, "na_values": "", "dtype": {"treatment": str, "cluster": str}}
moves = pd.read_csv("data/scored_decisions.csv", low_memory=False, **options)
choices = moves[(moves["counted"] == 1) & moves["hold"].notna()]
if choices["hold"].nunique() < 2 or choices["cluster"].nunique() < 2:
    print("This needs choices to hold and to roll, by free roll, from two groups or more.")
    raise SystemExit
if (choices["actor"] == "simulated").any():
    print("Simulated subjects.")

# Add your own terms here. The benchmark is the total at which the equilibrium holds. So those who
# follow it have equal and opposite coefficients on it and on the turn total, and none on the rest.
wanted = ["benchmark", "score", "lead", "after_bust", "treatment"]
terms = " + ".join(name for name in wanted if choices[name].nunique() > 1) or "1"

logit = smf.logit(f"hold ~ turn_total + {terms}", choices).fit(
    disp=0, cov_type="cluster", cov_kwds={"groups": pd.factorize(choices["cluster"])[0]}
)
print(logit.summary())
print(logit.get_margeff().summary())

# In a hazard model, "time" is the turn total and the event is a hold. A bust or a win censors the
# turn. Each choice is at risk over the points that its die added, so a single choice fits in too.
before = moves.groupby(["game", "turn"])["turn_total"].shift()
choices = choices.assign(before=before.fillna(moves["turn_total"] - 1))
hazard = PHReg.from_formula(
    f"turn_total ~ {terms}",
    choices,
    status=choices["hold"].to_numpy(),
    entry=choices["before"].to_numpy() + 0.5,
).fit(groups=pd.factorize(choices["cluster"])[0])
print(hazard.summary())
print("A hazard ratio (HR) above 1 means holding sooner.")
