"""How a person's participation ended."""

from enum import StrEnum


class Outcome(StrEnum):
    COMPLETED = "completed"
    DECLINED = "declined"
    FAILED_QUIZ = "failed_quiz"
    NO_PARTNER = "no_partner"
    REPLACED = "replaced"
    UNFINISHED = "unfinished"
    """Still taking part, or gone before reaching any other outcome."""
