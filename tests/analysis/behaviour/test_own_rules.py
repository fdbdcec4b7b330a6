import pickle
import shutil
from pathlib import Path

import cloudpickle
import pytest

from analysis.behaviour import Rule, load_rules
from analysis.race.inference import describe_model
from analysis.simulation import Population
from solver import Race
from solver.errors import InputError
from tests.analysis.inference.simulated import only, simulated

EXAMPLE = Path(__file__).parents[3] / "examples" / "own_rule.py"
HEAD = "from analysis.behaviour import Rule\n"


def test_the_example_is_simulated_fitted_and_compared_from_outside_the_checkout(tmp_path):
    assert len(EXAMPLE.read_text().splitlines()) <= 30
    rules = pickle.loads(cloudpickle.dumps(load_rules(shutil.copy(EXAMPLE, tmp_path))))
    people = Population.mix({Population(rules[0], bias=2): 1, Population(): 1})
    log = simulated(Race(method="commit"), people)
    own, without = (only(log, details=False, rules=r) for r in (rules, ()))
    assert own["rules"]["get ahead"].low < 0.5 < own["rules"]["get ahead"].high < 0.8
    assert own["bias"].estimate == pytest.approx(log["true_bias"].mean(), abs=0.3)
    assert own["log_likelihood"] > without["log_likelihood"] + 100
    assert "get ahead" in describe_model(rules)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\n1 / 0", "rules.py, line 2: ZeroDivisionError"),
        ("def f(:", "SyntaxError"),
        ("x = 1", "must end with a list"),
        ("RULES = [len]", "Give rules as a list"),
        (HEAD + "RULES = [Rule('mine', 20)]", "line 2.*needs a name and a function"),
        (HEAD + "RULES = [Rule('fixed aim', len)]", "is a built-in rule"),
        (HEAD + "RULES = [Rule('mine', len)] * 21", "the limit is 20"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, text, message):
    (tmp_path / "rules.py").write_text(text)
    with pytest.raises(InputError, match=message):
        load_rules(tmp_path / "rules.py")


@pytest.mark.parametrize(
    ("aim", "message"),
    [
        (lambda turns: 20 if turns.score > 5 else 10, "'mine' must turn arrays"),
        (lambda turns: turns.scores, "one aim for each turn"),
        (lambda turns: turns.banked, "NaN in a game's first turns"),
    ],
)
def test_a_faulty_aim_is_explained(aim, message):
    with pytest.raises(InputError, match=message):
        simulated(Race(goal=20), Population(Rule("mine", aim)))
