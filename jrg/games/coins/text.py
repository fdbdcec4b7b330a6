"""The results of `jrg coins`, for people to read."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from rich import box
from rich.table import Table

from jrg.output import stdout
from solver.coins.expected import FACES
from solver.coins.rules import CoinGame, coin_name, dollars

Result = Mapping[str, Any]


def print_solution(game: CoinGame, result: Result) -> None:
    stdout.print(f"Coins: {_listed(game.coins)} cents. Rows: {game.rows}.\n")
    _print_score(result)
    if result["card"]:
        _print_card(result)
        _print_first_roll(result)
    if game.players == 2:
        _print_to_win(result)


def print_advice(result: Result) -> None:
    roll, wins = result["roll"], result.get("win_by_coin")
    stdout.print(
        f"For the most money, put the {roll} on the {coin_name(result['best_for_score'])}."
    )
    if wins:
        stdout.print(f"To win, put it on the {coin_name(result['best_to_win'])}.")
    _print_table(
        ["Coin", "Expected from the rest of the row", "Exactly, in cents"]
        + (["Chance of winning"] if wins else []),
        (
            [coin_name(coin), _money(cents), cents] + ([f"{wins[coin]:.4%}"] if wins else [])
            for coin, cents in result["expected_by_coin"].items()
        ),
    )


def _print_score(result: Result) -> None:
    total = result["total"]
    percentiles = ", ".join(f"{p}th {dollars(cents)}" for p, cents in total["percentiles"].items())
    stdout.print(
        f"At best a row can expect {_money(result['expected'])} ({result['expected']} cents); "
        f"at random, {_money(result['expected_at_random'])}.\n"
        f"A sheet then averages {dollars(round(total['mean']))}, "
        f"with a standard deviation of {dollars(round(total['sd']))}.\n"
        f"Percentiles: {percentiles}.\n"
    )


def _print_card(result: Result) -> None:
    stdout.print("STRATEGY CARD, for the most money", style="bold")
    stdout.print(
        "Count your empty coins, and find your roll.\n"
        "Then count along your empty coins, starting from the one worth least."
    )
    _print_table(
        ["Empty coins", *(f"Roll {roll}" for roll in FACES)],
        (
            [str(size), *(_rank(rank, size) for rank in ranks)]
            for size, ranks in result["card"].items()
        ),
    )
    stdout.print("The cut-offs behind the card, which hold for any coins:")
    for size, cut_offs in result["cut_offs"].items():
        stdout.print(f"{size:>3} empty: {', '.join(cut_offs)}")
    stdout.print()


def _print_first_roll(result: Result) -> None:
    stdout.print("What a row can expect, by where its first roll goes (* is best)", style="bold")
    by_roll = [
        {coin: Fraction(cents) for coin, cents in values.items()}
        for values in result["first_roll"].values()
    ]
    _print_table(
        ["Coin", *(f"Roll {roll}" for roll in FACES)],
        (
            [coin_name(coin)]
            + ["*" * (v[coin] == max(v.values())) + _money(v[coin], 3) for v in by_roll]
            for coin in by_roll[0]
        ),
    )


def _print_to_win(result: Result) -> None:
    first = result["first_player_wins"]
    stdout.print("PLAYING TO WIN, a tie counting half", style="bold")
    stdout.print(f"If both play to win, the first player wins with probability {first:.10f}.")
    stdout.print("One who follows the card, against a rival who knows it and plays to win:")
    seats = zip(
        ("first", "second"), (first, 1 - first), result["score_maximiser_wins"], strict=True
    )
    for seat, best, card in seats:
        stdout.print(f"  going {seat}, wins {card:.2%} of games in place of {best:.2%}")
    stdout.print("\nWhere the two strategies part, in games between two who follow the card:")
    _print_table(
        ["Row", "Choices where another coin wins more often", "Win probability given up"],
        ([str(p["row"]), f"{p['share']:.1%}", f"{p['lost']:.5f}"] for p in result["partings"]),
    )
    for parting in result["partings"][-1:]:
        if parting["costliest"]:
            stdout.print(_example(parting["costliest"]))


def _example(position: Result) -> str:
    card, best, wins = position["best_for_score"], position["best_to_win"], position["win_by_coin"]
    lead = position["lead"]
    standing = f"{dollars(abs(lead))} {'ahead' if lead > 0 else 'behind'}" if lead else "level"
    return (
        f"The costliest case in the last row: you are {standing} and roll a {position['roll']}.\n"
        f"Your empty coins are {_listed(position['free'])}, "
        f"and the rival's are {_listed(position['rival_free'])}.\n"
        f"The card says the {coin_name(card)}, which wins {wins[card]:.1%}. "
        f"The {coin_name(best)} wins {wins[best]:.1%}."
    )


def _print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for title in header:
        table.add_column(title, justify="right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    stdout.print(table)


def _rank(rank: int, size: int) -> str:
    return {2: "2nd", 3: "3rd", 1: "lowest", size: "highest"}.get(rank, f"{rank}th")


def _money(cents: str | Fraction, decimals: int = 4) -> str:
    return f"${float(Fraction(cents)) / 100:,.{decimals}f}"


def _listed(coins: Sequence[int]) -> str:
    return ", ".join(map(str, coins)) or "none"
