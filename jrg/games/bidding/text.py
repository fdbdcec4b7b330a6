"""The results of `jrg bidding`, for people."""

from collections.abc import Mapping
from fractions import Fraction
from string import ascii_lowercase
from typing import Any

from rich.text import Text

from jrg.games.bidding.results import STARS
from jrg.output import stdout
from solver.bidding.grid import EMPTY
from solver.bidding.rules import Bid

Result = Mapping[str, Any]


def print_tic_tac_toe(result: Result) -> None:
    stdout.print("  a b c")
    for row in range(3):
        stdout.print(row + 1, *result["board"][3 * row : 3 * row + 3])
    stdout.print(f"\nRichman value: {_exact(result['richman'])}. X wins with a greater share.")
    stdout.print(f"X's chance with random turns: {_exact(result['random_turn_win'])}")
    if not result["move_values"]:
        stdout.print("The game is over.")
        return
    stdout.print(f"Best bid: {_exact(result['bid'])} of all chips")
    for mark, moves in result["best_moves"].items():
        stdout.print(f"Best moves for {mark}: {', '.join(moves)}")
    stdout.print(f"\nWith {result['chips']} whole chips in play:")
    for key, star in STARS.items():
        stdout.print(f"  {_needs('X', result['chips_needed'][key], star)}")
        for play in result["winning_plays"][key]:
            then = f", then play {' or '.join(play['moves'])}" if play["moves"] else ""
            stdout.print(f"    bid {play['bid']}{then}")
    for key, star in STARS.items():
        stdout.print(f"  {_needs('O', result['o_chips_needed'][key], star)}")


def print_hex(result: Result) -> None:
    stdout.print("Chance of being pivotal, in percent:\n")
    _print_heat_map(result["board"], result["pivotal"])
    error = result["standard_error"]
    accuracy = f"standard error at most {error:.2g}" if error else "all there are, so exact"
    stdout.print(f"\nFillings: {result['fillings']:,} ({accuracy})")
    _print_outlook(result, "X")
    stdout.print(f"Best move for either side: {result['best_move'] or 'none, the game is over'}")


def print_chess(result: Result) -> None:
    stdout.print("Estimates from a bounded search, not a solution.")
    _print_outlook(result, "White")
    for side, move in result["best_move"].items():
        stdout.print(f"Best move for {side.title()}: {move}")


def _exact(fraction: str) -> str:
    return f"{fraction} ({float(Fraction(fraction)):.4f})" if "/" in fraction else fraction


def _needs(mark: str, chips: int | None, star: bool) -> str:
    holding = f"{'With' if star else 'Without'} the *, {mark}"
    if chips is None:
        return f"{holding} cannot force a win."
    return f"{holding} forces a win from {Bid(chips, star)}."


def _print_outlook(result: Result, side: str) -> None:
    stdout.print(f"{side}'s chance with random turns: {result['random_turn_win']:.3f}")
    stdout.print(f"Richman value: {result['richman']:.3f}. {side} wins with a greater share.")
    in_chips = f"about {result['bid_chips']} of {result['chips']}"
    stdout.print(f"Best bid: {result['bid']:.4f} of all chips, {in_chips}")


def _print_heat_map(position: str, pivotal: list[list[float]]) -> None:
    size, hottest = len(pivotal), max(map(max, pivotal)) or 1
    stdout.print("  " + "".join(f"{letter:>6}" for letter in ascii_lowercase[:size]))
    for row, chances in enumerate(pivotal):
        line = Text(f"{row + 1:>{3 * row + 2}} ")
        for cell, chance in zip(position[row * size : (row + 1) * size], chances, strict=True):
            heat = chance / hottest
            shade = f"black on rgb(255,{round(250 - 130 * heat)},{round(235 - 235 * heat)})"
            if cell == EMPTY:
                line.append(f"{100 * chance:5.1f} ", shade)
            else:
                line.append(f"{cell:>5} ", "bold")
        stdout.print(line)
