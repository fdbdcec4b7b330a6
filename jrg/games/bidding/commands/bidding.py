"""Solve a position of a bidding game."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from jrg.games.bidding import results as bidding_results
from jrg.games.bidding import text as bidding_text
from jrg.output import JsonOption, print_json
from solver.bidding import Hex, TicTacToe

app = Typer(help=__doc__, no_args_is_help=True)

Cells = Annotated[str | None, Option(help="The cells by rows: X, O, or . for empty.")]
Chips = Annotated[int, Option(min=0, help="The chips of both players together, without the *.")]


@app.command("tic-tac-toe")
def tic_tac_toe(board: Cells = None, chips: Chips = 200, json: JsonOption = False) -> None:
    """Solve a position exactly for X, a draw counting as X's loss."""
    game = TicTacToe()
    result = bidding_results.tic_tac_toe(game.start() if board is None else game.read(board), chips)
    (print_json if json else bidding_text.print_tic_tac_toe)(result)


@app.command("hex")
def hex_board(
    size: Annotated[int, Option(help="Cells along a side.")] = 11,
    board: Cells = None,
    samples: Annotated[int, Option(help="Random fillings of the board.")] = 1_000_000,
    seed: int = 0,
    chips: Chips = 200,
    heat_map: Annotated[
        Path | None, Option(help="Draw the ratings to this .png, .pdf or .svg file.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Rate each cell by its chance of being pivotal. X joins top and bottom, O left and right."""
    game = Hex(size)
    position = game.start() if board is None else game.read(board)
    result = bidding_results.hex_ratings(game, position, samples, seed, chips)
    if heat_map:
        from jrg.games.bidding.analysis.heat_map import save_heat_map

        save_heat_map(game, position, result["pivotal"], heat_map)
    (print_json if json else bidding_text.print_hex)(result)


@app.command("chess")
def chess(
    board: Annotated[str | None, Option(help="The position, as FEN.")] = None,
    chips: Chips = 200,
    json: JsonOption = False,
) -> None:
    """Estimate a position by the top computer level's search, which is a heuristic."""
    (print_json if json else bidding_text.print_chess)(bidding_results.chess(board, chips))
