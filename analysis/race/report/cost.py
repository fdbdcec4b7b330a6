"""The report's section on what the bias costs against rivals who play as the subjects did."""

from collections.abc import Iterator

import pandas as pd

from analysis.race import rivals
from analysis.race.measurements import Measurements
from analysis.race.report.blocks import Block
from analysis.report import ReportTable
from analysis.statistics.estimate import Estimate

_CLEAR_SHIFT = 0.5
_CLEAR_COST = 0.005


def against_rivals(measured: Measurements) -> Iterator[Block]:
    yield (
        "The equilibrium is best against rivals who play it. Against rivals who do not, stopping "
        "early could be right. So the subjects' own pooled strategy is put in the other seats, "
        "and the game is solved again. That strategy goes by the distance from the best move, so "
        "it only approximates subjects who ignore the score."
    )
    table = measured.rivals
    for row in table.itertuples():
        text = (
            f"In “{row.treatment}”, the average subject wins {row.subject:.1%} of games against "
            f"other subjects. Equilibrium play would win {row.equilibrium:.1%} against them, and "
            f"the best reply {row.best_reply:.1%}."
        )
        bias = measured.inference.treatment(row.treatment).bias
        reply = _best_reply(row.reply_shortfall, bias, row.cost_of_bias)
        yield " ".join([text, *reply, *_cost(row.cost_of_bias)])
    if left_out := sorted(set(measured.play) - set(table.get("treatment", ()))):
        yield (
            f"Not computed for {', '.join(f'“{label}”' for label in left_out)}: it needs "
            f"{rivals.FEWEST_CHOICES} choices, and a race no larger than {rivals.LARGEST}."
        )
    yield ReportTable(
        "rivals",
        "Win probability against rivals who play as the subjects did",
        table,
        "Averaged over the seats. “Bias alone” aims short of equilibrium by the estimated bias, "
        "without noise; the cost is equilibrium play's figure minus its own. The best reply's "
        "shortfall is its mean over the interior turns that subjects met. The figures are "
        "exact for the estimated strategy, whose sampling error they leave out.",
        formats=dict.fromkeys(table.columns[1:-1], ".1%"),
        headings={
            "subject": "A subject",
            "biased": "Bias alone",
            "equilibrium": "Equilibrium play",
            "reply_shortfall": "Best reply's shortfall",
        },
    )


def _best_reply(shortfall: float, bias: Estimate, cost: float) -> Iterator[str]:
    if shortfall >= _CLEAR_SHIFT:
        yield f"Some caution pays: that reply aims {shortfall:.1f} points short, on average."
        if bias.low > shortfall:
            yield f"The subjects' bias of {bias.estimate:.1f} is more than that can explain."
        elif bias.sign > 0 and cost >= _CLEAR_COST:
            yield "But it does so only in some positions, and a bias does in all."
        elif bias.sign > 0:
            yield f"That could explain the subjects' bias of {bias.estimate:.1f}."
    elif shortfall <= -_CLEAR_SHIFT:
        yield f"Stopping early does not pay: that reply aims {-shortfall:.1f} points further."
    elif pd.notna(shortfall):
        yield "Stopping early does not pay: that reply aims within half a point of the equilibrium."


def _cost(cost: float) -> Iterator[str]:
    if abs(cost) >= 0.0005:
        yield (
            "Shifting the equilibrium by the estimated bias, in every turn, would "
            f"{'cost' if cost > 0 else 'gain'} {100 * abs(cost):.1f} wins in 100 games."
        )
