"""Means and contrasts that suit any game, and the report of a game with no analysis of its own."""
