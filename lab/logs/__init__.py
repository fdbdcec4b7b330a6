"""The research tables, rebuilt from the record. They hold no seat label and no platform id."""

from lab.logs.tables import Table, decisions, game_codebooks, participants, quiz_answers

__all__ = ["Table", "decisions", "game_codebooks", "participants", "quiz_answers"]
