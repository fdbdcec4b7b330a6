"""The research tables, rebuilt from the record. They hold no seat label and no platform id."""

from lab.logs.apps import app_table
from lab.logs.moves import decisions
from lab.logs.people import participants, price_lists, quiz_answers
from lab.logs.tables import ExportTable

__all__ = ["ExportTable", "app_table", "decisions", "participants", "price_lists", "quiz_answers"]
