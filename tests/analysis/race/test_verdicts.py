from types import SimpleNamespace

import pytest

from analysis.race.inference import Estimate, TreatmentInference
from analysis.race.verdicts import findings

CLEAR, NIL, WIDE, BOLD = (
    Estimate(4, 3, 5),
    Estimate(0, -1, 1),
    Estimate(2, -1, 5),
    Estimate(-2, -3, -1),
)


def finding(shortfall, bias, groups=24, set_aside=()):
    result = TreatmentInference(
        "t", 48, groups, shortfall, bias, {}, None, NIL, NIL, 1, set_aside, ()
    )
    (text,) = findings(SimpleNamespace(treatments=[result], contrasts=[]))
    return text


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ((CLEAR, CLEAR), "stop short by 4.0 points (95% interval 3.0 to 5.0)."),
        ((NIL, NIL), "to 1.0)."),
        ((CLEAR, NIL), "could explain it all."),
        ((CLEAR, WIDE), "cannot tell whether the shortfall of 4.0 is bias or noise."),
        ((CLEAR, BOLD), "points the other way, so this rests on the model: see its fit."),
        ((CLEAR, CLEAR, 4), "only 4 independent groups, the error rates are unmeasured."),
        ((CLEAR, CLEAR, 24, ("a", "b")), "leaves out 2 subjects unlike the rest."),
    ],
)
def test_a_finding_claims_no_more_than_its_interval(arguments, ending):
    assert finding(*arguments).endswith(ending)
