"""The paper's table: what subjects did, beside equilibrium play from the same positions.

Run it from the report's folder, as `python scripts/paper_table.py`. It writes to output/.
Nothing here rests on a model of choice.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from statsmodels.duration.survfunc import SurvfuncRight

# Only an empty cell is missing, so that a treatment may be called "None".
turns = pd.read_csv("data/turns.csv", keep_default_na=False, na_values="", dtype={"treatment": str})
about = " (simulated subjects)" if (turns["actor"] == "simulated").any() else ""
# A single choice starts at a turn total, and so is no whole turn.
turns = turns[turns["start_total"] == 0]
if turns.empty:
    print("This table needs whole turns, and the log has only single choices.")
    raise SystemExit


def dice_a_turn(own: pd.DataFrame) -> float:
    """The dice that subjects meant to throw.

    A commitment names them. In free roll a bust hides how far the turn would have gone, so the mean
    is the area under a Kaplan-Meier curve, in which a bust is censored.
    """
    free = own[own["rolls"].notna()]
    if free.empty or not free["stopped"].any():
        return float(own["dice"].mean())
    thrown = (free["rolls"] - 1 + free["stopped"]).clip(lower=0)
    curve = SurvfuncRight(thrown, free["stopped"])
    widths = np.diff(np.r_[0, curve.surv_times, thrown.max() + 1])
    return float((widths @ np.r_[1, curve.surv_prob] * len(free) + own["dice"].sum()) / len(own))


def measures(own: pd.DataFrame, side: str) -> dict[str, float]:
    """`side` is "" for the subjects, or "equilibrium_" for best play in the same turns."""
    ended = own[own["points"].notna()]
    held = ended[f"{side}held"].sum()
    return {
        "Dice a turn": own["equilibrium_dice"].mean() if side else dice_a_turn(own),
        "Total at a hold": ended[f"{side}held_points"].sum() / held if held else np.nan,
        "Bust rate": ended[f"{side}bust"].mean(),
        "Points a turn": ended[f"{side}points"].mean(),
    }


table = pd.DataFrame(
    {
        (treatment, who): measures(own, side)
        for treatment, own in turns.groupby("treatment")
        for who, side in (("Subjects", ""), ("Equilibrium", "equilibrium_"))
    }
).T.rename_axis(["Treatment", "Play"])
print(f"Play beside the equilibrium{about}\n\n{table.round(2).to_string()}")

Path("output").mkdir(exist_ok=True)
table.assign(simulated=int(bool(about))).to_csv("output/paper_table.csv")

plt.rcParams["text.parse_math"] = False
dice = table["Dice a turn"].unstack()[["Subjects", "Equilibrium"]]
axes = dice.plot.barh(color=["#0072B2", "#bbbbbb"], figsize=(6, 1.5 + 0.7 * len(dice)))
axes.set(xlabel="Dice a turn", ylabel="", title=f"How far turns go{about}")
axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.savefig("output/paper_table.pdf", bbox_inches="tight")
