"""How a person's participation ended."""

from enum import StrEnum


class Outcome(StrEnum):
    COMPLETED = "completed"
    DECLINED = "declined"
    FAILED_QUIZ = "failed_quiz"
    NO_PARTNER = "no_partner"
    SENT_AWAY = "sent_away"
    """Sent to payment before the lobby: by the experimenter, an app or a blocked connection."""
    REPLACED = "replaced"
    UNFINISHED = "unfinished"
    """Still taking part, or gone before reaching any other outcome."""
