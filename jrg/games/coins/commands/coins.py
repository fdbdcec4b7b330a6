"""`jrg coins`: solve the coin game, or advise on a position."""

from typing import Annotated

from typer import Option

from jrg.games.coins import results as coin_results
from jrg.games.coins import text as coin_text
from jrg.output import JsonOption, print_json
from solver.coins.rules import CoinGame, Position, parse_coins
from solver.errors import InputError

ADVICE = "Advice on a position"


def command(
    coins: Annotated[str, Option(help="Their values, in cents.")] = "1,5,10,25,100",
    rows: Annotated[int, Option(help="Rows on a sheet.")] = 5,
    players: Annotated[int, Option(help="With 1, only the expected score is solved.")] = 2,
    roll: Annotated[int | None, Option(help="The die to place.", rich_help_panel=ADVICE)] = None,
    free: Annotated[
        str | None, Option(help="Your free coins; all by default.", rich_help_panel=ADVICE)
    ] = None,
    rival_free: Annotated[
        str | None,
        Option(help="The rival's free coins in the same row, or none.", rich_help_panel=ADVICE),
    ] = None,
    row: Annotated[
        int | None, Option(help="The row; 1 by default.", rich_help_panel=ADVICE)
    ] = None,
    lead: Annotated[
        int | None,
        Option(help="Your total less the rival's, in cents; 0 by default.", rich_help_panel=ADVICE),
    ] = None,
    json: JsonOption = False,
) -> None:
    """Solve the coin game and print its strategy card, or advise on a roll."""
    game = CoinGame(parse_coins(coins), rows, players)
    if roll is not None:
        result = coin_results.advice(*_position(game, roll, free, rival_free, row, lead))
    elif (free, rival_free, row, lead) == (None,) * 4:
        result = coin_results.solution(game)
    else:
        raise InputError("Advice on a position needs the die: add --roll.")
    if json:
        print_json(result)
    elif roll is None:
        coin_text.print_solution(game, result)
    else:
        coin_text.print_advice(result)


def _position(
    game: CoinGame,
    roll: int,
    free: str | None,
    rival_free: str | None,
    row: int | None,
    lead: int | None,
) -> tuple[CoinGame, Position]:
    """Where the rival's sheet is unknown, the position is one of the game for one player."""
    own = game.coins if free is None else parse_coins(free)
    position = Position(roll, own, game.coins, 1 if row is None else row, lead or 0)
    if game.players == 1 and (rival_free, lead) != (None, None):
        raise InputError("--rival-free and --lead need two players.")
    if rival_free is not None:
        other = () if rival_free.lower() == "none" else parse_coins(rival_free)
        return game, position._replace(rival_free=other)
    if own == game.coins:
        return game, position
    if lead is not None:
        raise InputError("To advise on winning, give the rival's free coins too: --rival-free.")
    return CoinGame(game.coins, game.rows, players=1), position
