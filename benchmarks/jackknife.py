"""How often the tests of analysis.statistics reject a true null, on even and uneven designs.

Run it as `./run python -m benchmarks.jackknife [STUDIES]`. All the data are simulated.
"""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.statistics.comparisons import permutation_test, rank_test
from analysis.statistics.jackknife import difference, mean
from analysis.statistics.regression import regress

EVEN = (8,) * 12
UNEVEN = (2, 32, 4, 16, 2, 4, 8, 2, 24, 4, 2, 8)


class Case(NamedTuple):
    sizes: tuple[int, ...]
    treated: int
    """How many of the first clusters are treated. With 0, half of each cluster is."""
    shared: float = 0.3
    """The share of the variance that a cluster's members have in common."""
    spread: float = 1.0
    """The standard deviation among the treated, that of the rest being 1."""


CASES = {
    "6 of 12 treated": Case(EVEN, 6),
    "3 of 12": Case(EVEN, 3),
    "2 of 12": Case(EVEN, 2),
    "2 of 4": Case(EVEN[:4], 2),
    "3 of 12, which vary twice as much": Case(EVEN, 3, spread=2),
    "3 of 12, which vary half as much": Case(EVEN, 3, spread=0.5),
    "6 of 12, of 2 to 32 people": Case(UNEVEN, 6),
    "The same, with independent people": Case(UNEVEN, 6, shared=0),
    "The same, with 80% of variance shared": Case(UNEVEN, 6, shared=0.8),
    "4 of 12, of 2 to 32 people": Case(UNEVEN, 4),
    "12 paired": Case(EVEN, 0),
    "12 paired, of 2 to 32 people": Case(UNEVEN, 0),
}


def p_values(case: Case, rng: np.random.Generator) -> dict[str, float]:
    cluster = np.repeat(np.arange(len(case.sizes)), case.sizes)
    treated = cluster < case.treated if case.treated else np.arange(len(cluster)) % 2 == 0
    common = rng.normal(size=(len(case.sizes), 2))[cluster, treated.astype(int)]
    y = np.sqrt(case.shared) * common + np.sqrt(1 - case.shared) * rng.normal(size=len(cluster))
    y *= np.where(treated, case.spread, 1)
    data = pd.DataFrame({"y": y, "treated": treated, "cluster": cluster})
    data["x"] = rng.normal(size=len(y))
    return {
        "Mean": mean(y, cluster).estimate().p_value,
        "Difference": difference(y, cluster, treated).estimate().p_value,
        "Regression": regress(data, "y ~ treated + x")["p_value"][1],
        "Permutation": permutation_test(y, cluster, treated).p_value,
        "Rank": rank_test(y, cluster, treated).p_value,
    }


def main(studies: int = 1000) -> None:
    rng = np.random.default_rng(0)
    print("| Clusters | Mean | Difference | Regression | Permutation | Rank |\n" + "|---" * 6 + "|")
    for name, case in CASES.items():
        rejected = pd.DataFrame([p_values(case, rng) for _ in range(studies)]) <= 0.05
        cells = " | ".join(f"{rate:.1%}" for rate in rejected.mean())
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
