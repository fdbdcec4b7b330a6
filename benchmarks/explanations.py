"""Three explanations of early holding, each simulated in the treatments of docs/games.md.

Run it as `./run python -m benchmarks.explanations [STUDIES]`. It exits with 1 unless each
explanation's own pattern is the one found most often.
"""

import re
import sys
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

import pandas as pd

from analysis.race.inference import estimate
from analysis.simulation import Population, simulate
from design import Design

PAGE: Final = Path(__file__).parents[1] / "docs" / "games.md"
PEOPLE: Final = Population(bias_spread=2, group_spread=2, noise_spread=0.3)
EXPLANATIONS: Final = {
    "Loss aversion": replace(PEOPLE, loss_aversion=1.3),
    "Misjudged odds": replace(PEOPLE, believed_odds=1.3),
    "A bust expected": replace(PEOPLE, gamblers_fallacy=0.07),
}
PATTERNS: Final = {
    (True, False): "Loss aversion",
    (False, False): "Misjudged odds",
    (True, True): "A bust expected",
}
"""By whether a plan lowers the bias, and whether long runs give more than short ones."""


def ready_config() -> str:
    return str(re.findall(r"```toml\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[0])


def design() -> Design:
    treatments = tomllib.loads(ready_config())["sessions"]["why_hold"]["treatments"]
    return Design.from_config({"treatments": treatments | {"stated plan": {"stated_plan": True}}})


def one_study(plan: Design, people: Population, seed: tuple[int, int]) -> dict[str, Any]:
    found = estimate(simulate(plan, people, 48, seed))
    biases = {label: each["bias"].estimate for label, each in found.treatments.items()}
    free, stated = found.treatments["free roll"], found.treatments["stated plan"]["stated_plans"]
    pairs = [("free roll", "plan"), ("long runs", "short runs")]
    verdicts = {each["treatments"]: each["verdict"] for each in found.contrasts(pairs)}
    pattern = (
        verdicts["free roll", "plan"] == "first",
        verdicts["long runs", "short runs"] == "first",
    )
    return {
        "Bias in free roll": biases["free roll"],
        "Bias by plan": biases["plan"],
        "Bias with long runs": biases["long runs"],
        "Bias with short runs": biases["short runs"],
        "Stated plan, short of the benchmark": stated["plan_shortfall"].estimate,
        "Stop, short of the stated plan": stated["stop_shortfall"].estimate,
        "Each further roll at a given total, in free roll": free["effects"]["per_roll"].estimate,
        "pattern": PATTERNS.get(pattern, "None"),
    }


def main(studies: int = 25) -> int:
    plan, columns, told_apart = design(), {}, True
    for number, (name, people) in enumerate(EXPLANATIONS.items()):
        rows = pd.DataFrame([one_study(plan, people, (number, k)) for k in range(studies)])
        patterns = rows.pop("pattern")
        told_apart &= patterns.mode().tolist() == [name]
        own = {"Studies that show this explanation's pattern": f"{(patterns == name).mean():.0%}"}
        columns[name] = rows.mean().map("{:z.1f}".format).to_dict() | own
    print(f"| | {' | '.join(columns)} |\n|---|---|---|---|")
    for measure, cells in pd.DataFrame(columns).iterrows():
        print(f"| {measure} | {' | '.join(cells)} |")
    return int(not told_apart)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
