"""Bidding games: two players bid chips for each move of a board game."""

from solver.bidding.board import DRAW, Board
from solver.bidding.hex import Hex
from solver.bidding.richman import solve_richman
from solver.bidding.rules import Bid, Bidding
from solver.bidding.tic_tac_toe import TicTacToe
from solver.bidding.whole_chips import solve_chips

__all__ = ["DRAW", "Bid", "Bidding", "Board", "Hex", "TicTacToe", "solve_chips", "solve_richman"]
