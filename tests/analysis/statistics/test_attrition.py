import pandas as pd
import pytest

from analysis.statistics.attrition import attrition


def test_attrition_counts_from_assignment():
    outcomes = ["declined", "completed", "failed_quiz", "completed", "no_partner", "replaced"]
    table = attrition(pd.DataFrame({"treatment": ["", *"aabbb"], "outcome": outcomes}))
    assert table[["assigned", "completed", "failed_quiz", "replaced"]].to_numpy().tolist() == [
        [2, 1, 1, 0],
        [3, 1, 0, 1],
    ]
    assert table.loc[0, "completion_low"] == pytest.approx(0.0945, abs=1e-4)
