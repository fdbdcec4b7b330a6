from random import Random

import pandas as pd
import pytest

from benchmarks import calibration
from benchmarks.calibration_cases import CASES


def test_one_mixed_study_is_near_its_truth_and_a_flawed_one_misses_every_target():
    case = next(case for case in CASES if case.name == "all rules mixed")
    trials = pd.DataFrame(calibration.trial(case, Random(1)))
    trials = trials.assign(case=case.name, groups=case.groups, has_targets=True)
    biases, rules = (trials[trials["kind"] == kind] for kind in ("bias", "rule"))
    assert biases["estimate"].tolist() == pytest.approx(biases["truth"].tolist(), abs=0.6)
    assert (rules["test"] == rules["found"]).mean() >= calibration.LEAST_TRUE_RULES
    assert "| fixed count |" in "\n".join(calibration.markdown(trials))
    flawed = trials.assign(truth=0, estimate=9, low=8, high=10, found="random", verdict="bold")
    kinds = {miss.rpartition(": ")[2] for miss in calibration.misses(flawed)}
    assert kinds >= {"false alarms", "size", "coverage", "true rules", "false misfits"}
    assert not list(calibration.misses(trials))
