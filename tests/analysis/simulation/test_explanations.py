"""docs/games.md: its configs load, and its explanations differ as it says."""

import re
from dataclasses import replace

import numpy as np
import pytest

from analysis.simulation.study import run_study
from benchmarks import explanations
from design import load_design


def test_each_ready_config_loads_with_treatments_that_differ(tmp_path):
    (tmp_path / "study.toml").write_text(explanations.ready_config(), "utf-8")
    names = set(re.findall(r"(?m)^\| `(\w+_vs_\w+)`", explanations.PAGE.read_text("utf-8")))
    names.add("why_hold")
    assert len(names) == 9
    for name in names:
        treatments = load_design(name, tmp_path).treatments
        settings = {str(each.to_config() | {"label": ""}) for each in treatments}
        assert len(settings) == len(treatments) > 1


@pytest.mark.parametrize(("pattern", "name"), explanations.PATTERNS.items())
def test_each_explanation_has_its_own_pattern(pattern, name):
    people = replace(explanations.EXPLANATIONS[name], bias_spread=0, group_spread=0)
    study = run_study(explanations.design(), people, 12, seed=0)
    bias = {arm.treatment.label: np.nanmean(arm.played.bias) for arm in study.arms}
    assert bias["free roll"] == pytest.approx(5.5, abs=1)
    gaps = bias["free roll"] - bias["plan"], bias["long runs"] - bias["short runs"]
    assert tuple(gap > 2 for gap in gaps) == pattern
