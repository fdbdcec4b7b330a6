"""Learning, and differences between people, as a mixed model.

Run it from the report's folder, as `python scripts/learning.py`. It writes to output/.

The outcome is the chance of winning that a person's choices gave away in a turn, in percentage
points, averaged over each of their games. Each person has an intercept of their own.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import statsmodels.formula.api as smf

# Only an empty cell is missing, so that a treatment may be called "None".
turns = pd.read_csv("data/turns.csv", keep_default_na=False, na_values="", dtype={"treatment": str})
about = " (simulated subjects)" if (turns["actor"] == "simulated").any() else ""
keys = ["treatment", "cluster", "participant", "game_number"]
games = turns.groupby(keys, as_index=False)["loss"].mean()
games["loss"] *= 100
# Counted from 0, so that the intercept is the first game's loss.
games["experience"] = games["game_number"] - 1
if (
    games["experience"].nunique() < 2
    or games["participant"].nunique() < 3
    or not games["loss"].any()
):
    print("This needs three people or more, two games or more, and some mistakes.")
    raise SystemExit

# Each treatment gets its own trend. For a trend of each person's own, add re_formula="~experience".
# People who met are not independent: to allow for that, use groups="cluster" and
# vc_formula={"person": "0 + C(participant)"}.
formula = "loss ~ experience" + (" * treatment" if games["treatment"].nunique() > 1 else "")
model = smf.mixedlm(formula, games, groups="participant").fit(method="powell")
print(f"Percentage points lost in a turn{about}\n{model.summary()}")

between = model.cov_re.iloc[0, 0]
print(f"People differ with a standard deviation of {between**0.5:.3f}.")
print(f"That is {between / (between + model.scale):.0%} of the variance between games.")

Path("output").mkdir(exist_ok=True)
plt.rcParams["text.parse_math"] = False
means = games.pivot_table("loss", "game_number", "treatment")
axes = means.plot(marker="o", ylim=(0, None), figsize=(6, 3.5), title=f"Learning{about}")
axes.set(xlabel="Game", ylabel="Percentage points lost in a turn")
plt.savefig("output/learning.pdf", bbox_inches="tight")
