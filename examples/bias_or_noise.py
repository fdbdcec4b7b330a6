"""Two groups of simulated subjects both stop short. Only one of them is biased.

Run it with `python examples/bias_or_noise.py`. It writes decisions.csv and report/ where it runs.
"""

from analysis import measure_bias, read_log
from analysis.simulation import Population, simulate
from design.configs import load_design

subjects = {
    "biased by 3 points": Population("threshold", bias=3, bias_spread=2),
    "noise only": Population("logit", bias=0, precision=100),
}
design = load_design("two_players", changes={"treatments": {label: {} for label in subjects}})
simulate(design, subjects, subjects=48, seed=1).to_csv("decisions.csv", index=False)

# From here on, this is how a real study's export is analysed.
results = measure_bias(read_log("decisions.csv"))
print(results)
print(results.contrasts[["first", "second", "bias", "bias_low", "bias_high", "verdict"]])

# Every table is a DataFrame: here, the share of choices that were early holds.
print(results.choices.groupby("treatment")["too_cautious"].mean())

# Do subjects lose less with experience? Intervals are clustered by matching group.
print(results.regress("loss ~ game_number | participant", treatment="noise only"))

print(results.write_report("report"))
