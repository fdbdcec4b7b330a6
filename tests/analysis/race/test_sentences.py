import pytest

from analysis.race.report.sentences import findings
from analysis.statistics.estimate import Estimate

CLEAR, NIL, WIDE, BOLD = (
    Estimate(4, 3, 5),
    Estimate(0, -1, 1),
    Estimate(2, -1, 5),
    Estimate(-2, -3, -1),
)
SAME, FEWER, UNSURE = Estimate(0.1, 0, 0.2), Estimate(-1, -1.2, -0.8), Estimate(0.1, -0.5, 0.7)


def treatment(label="t", shortfall=CLEAR, bias=CLEAR, clusters=24, set_aside=()):
    return {
        **{"treatment": label, "shortfall": shortfall, "bias": bias, "clusters": clusters},
        **{
            "set_aside": set_aside,
            "notes": (),
            "stated_plans": None,
            "equilibrium_dice_per_turn": 6.2,
        },
        **{"dice_per_turn": Estimate(5), "subjects": 48, "turns": 4800},
        "verdict": ("none", "cautious", "bold")[bias.sign],
        "unexplained": 0.4,
        "rules": {"equilibrium": Estimate(0.25), "fixed aim": Estimate(0.75)},
    }


def contrast(**changes):
    return {
        **{"treatments": ("a", "b"), "bias": CLEAR, "interior_bias": CLEAR, "p_value": 0.001},
        **{"verdict": "first", "interior_verdict": "first", "paired": False, "primary": False},
        **{"dice_per_turn": FEWER, "dice_up_to_goal": FEWER},
        "adjusted_p_values": {"bias": 0.2, "dice_per_turn": 0.2},
        **changes,
    }


def said(*contrasts):
    texts = findings([treatment("a"), treatment("b")], contrasts)
    return [text for text in texts if not text.startswith("In “")]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((CLEAR, CLEAR), "stop short by 4.0 points (95% interval 3.0 to 5.0)."),
        ((CLEAR, CLEAR), "5.0 dice a turn, where equilibrium play throws 6.2. Most (75%) keep to"),
        ((BOLD, BOLD), "go too far by 2.0 points (95% interval 1.0 to 3.0)."),
        ((NIL, NIL), "no bias shows"),
        ((CLEAR, NIL), "could explain it all."),
        ((CLEAR, WIDE), "cannot tell whether the shortfall of 4.0 is bias or noise."),
        ((CLEAR, BOLD), "points the other way, so this rests on the model: see its fit."),
        ((CLEAR, CLEAR, 4), "only 4 independent groups, the error rates are unmeasured."),
        ((CLEAR, CLEAR, 24, ("a", "b")), "leaves out 2 subjects with no aim."),
    ],
)
def test_a_finding_claims_no_more_than_its_interval(arguments, words):
    (text,) = findings([treatment("t", *arguments)], [])
    assert words in text


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "1.0 fewer dice a turn in “a” (permutation p = 0.001)"),
        ({"bias": BOLD}, "more cautious in “b” than in “a”, by 2.0 points"),
        ({"dice_per_turn": SAME}, "the same number of dice"),
        ({"dice_per_turn": SAME}, "comes from the two benchmarks"),
        ({"dice_up_to_goal": SAME}, "only up to the goal"),
        ({"dice_up_to_goal": UNSURE}, "past the goal, that is −0.1, and may be chance"),
        ({"dice_per_turn": UNSURE, "p_value": 0.7}, "a difference that may be chance"),
        (
            {"interior_verdict": "none", "interior_bias": NIL},
            "both ways, the difference in bias is 0.0 points",
        ),
        ({"order_effect": {"dice_per_turn": Estimate(), "bias": Estimate()}}, "in the same order"),
    ],
)
def test_a_contrast_says_what_differs(changes, words):
    (text,) = said(contrast(**changes))
    assert words in text


def test_fewer_dice_are_not_passed_off_as_caution_where_the_games_differ():
    riskier = treatment("a") | {"equilibrium_dice_per_turn": 3.2}
    *_, text = findings([riskier, treatment("b")], [contrast()])
    assert "But equilibrium play throws 3.0 fewer there" in text
    assert "But" not in said(contrast())[0]


def test_no_rule_is_named_from_a_few_turns():
    (text,) = findings([treatment() | {"turns": 480}], [])
    assert "fixed aim" not in text


def test_nobody_is_said_to_follow_rules_that_miss_something():
    (text,) = findings([treatment() | {"unexplained": 3, "unexplained_by": ["experience"]}], [])
    assert "miss something, by 3.0 points, and it goes with experience" in text
    assert "fixed aim" not in text


def test_the_stop_is_set_against_a_stated_plan():
    (text,) = findings([treatment() | {"stated_plans": {"stop_shortfall": BOLD}}], [])
    assert text.endswith("go past their own plan by 2.0 points (95% interval 1.0 to 3.0).")


def test_the_primary_contrast_comes_first_and_only_the_others_are_adjusted():
    first, *others = said(contrast(), contrast(), contrast(primary=True))
    assert first.startswith("Primary contrast") and "adjust" not in first
    assert all("does not hold after adjusting" in text for text in others)
    primary, rest = said(*[contrast()] * 9, contrast(primary=True))
    assert primary == first and rest.startswith("Of the 9 other pairs of treatments, 0 differ")
