"""A design in plain words."""

from collections.abc import Iterable

from design import Design, Treatment


def sentence(design: Design) -> str:
    """Who plays what, how often and for what pay."""
    arms = design.treatments
    if design.parts:
        parts = design.played_with(arms[0])
        games = sum(part.games for part in parts)
        order = "" if design.order == "fixed" else f", in {design.order} order,"
        what = f"{_games(games, arms[0])} in {len(parts)} parts ({_labels(arms)}){order}"
    else:
        what = _either(_games(arm.games, arm) for arm in arms)
        what += f" in one of {len(arms)} treatments ({_labels(arms)})" * (len(arms) > 1)
    amount = _money(design, design.written(design.show_up_fee))
    fee = f"{amount} for coming" if design.show_up_fee else ""
    pay = " plus ".join(filter(None, [fee, _either(_prize(design, arm) for arm in arms)]))
    rivals = _either(map(_rivals, arms))
    earning = f"and earns {pay}" if pay else "unpaid"
    game = f"{arms[0].game.label}: " if len(arms) == 1 else ""
    words = f"{game}each person plays {what} {rivals}, {earning}."
    return words[0].upper() + words[1:]


def label_of(name: str) -> str:
    """A setting's or a section's name, as a heading."""
    return name.replace("_", " ").capitalize()


def _games(count: int, arm: Treatment) -> str:
    return f"{count} {'single turn' if arm.game.finisher else 'game'}{'' if count == 1 else 's'}"


def _labels(arms: Iterable[Treatment]) -> str:
    return "; ".join(arm.label for arm in arms)


def _rivals(arm: Treatment) -> str:
    rivals = arm.game.seats - 1
    if not rivals or arm.game.finisher:
        return "alone"
    if arm.opponent == "computer":
        return "against the computer"
    return "against another person" if rivals == 1 else f"against {rivals} other people"


def _prize(design: Design, arm: Treatment) -> str:
    drawn = " in the games drawn for pay" if design.paid_games or arm.paid_games else ""
    if arm.pays_by_score:
        return f"{_money(design, f'{arm.point_value:f}')} a point{drawn}" if arm.point_value else ""
    return f"{_money(design, design.written(arm.prize))} a win{drawn}" if arm.prize else ""


def _money(design: Design, amount: str) -> str:
    return design.currency + amount


def _either(phrases: Iterable[str]) -> str:
    return " or ".join(filter(None, dict.fromkeys(phrases)))
