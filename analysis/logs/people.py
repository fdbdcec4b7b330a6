"""The columns of an export's tables about people."""

from typing import Final

from design.codebook import PART, PARTICIPANT, PEOPLE, SESSION, Codebook, Column
from design.flags import SIGNS
from design.outcome import Outcome

SURVEY: Final = "survey_"
RIGHT: Final = "right_"
THEN: Final = " > "
"""Separates the labels of parts in `order`."""

PARTICIPANTS: Final = Codebook(
    "participants.csv",
    "Everyone who answered the consent page",
    (
        SESSION,
        PARTICIPANT,
        Column(
            "treatment",
            "label",
            "The treatment assigned, or the first of several parts; empty for those who declined.",
        ),
        Column("cluster", "label", "The matching group; empty for those never matched."),
        Column("actor", "choice", "Who took part.", default="human", choices=PEOPLE),
        Column(
            "outcome",
            "choice",
            "How taking part ended.",
            required=True,
            choices=tuple(outcome.value for outcome in Outcome),
        ),
        Column("quiz_tries", "whole", "Attempts at the quiz."),
        Column("seconds_waited", "number", "Time spent waiting for partners."),
        Column("games_played", "whole", "Games finished, outside practice."),
        Column("games_won", "number", "Games won, outside practice."),
        Column("timeouts", "whole", "Moves lost to the clock."),
        Column("earnings", "number", "Total pay, in the design's currency."),
        Column("order", "label", f"The person's parts in order, separated by `{THEN.strip()}`."),
        *(Column(name, "whole", meaning, added=True) for name, meaning in SIGNS.items()),
        Column("flags", "label", "What screening noticed, separated by spaces.", added=True),
        Column(
            f"{SURVEY}*", "text", "The answer to the survey question of that name.", public=False
        ),
        # A package publishes those of the design's questions, and no other column named like them.
        Column(f"{RIGHT}*", "flag", "1 if that question was answered rightly.", public=False),
    ),
)

QUIZ: Final = Codebook(
    "quiz.csv",
    "Answers to the comprehension quiz",
    (
        SESSION,
        PARTICIPANT,
        Column("attempt", "whole", "The person's nth attempt, from 1.", required=True),
        Column("question", "label", "The question.", required=True),
        Column("answer", "label", "The answer given."),
        Column("correct", "flag", "1 if the answer was right.", required=True),
        PART,
    ),
)

PRICE_LISTS: Final = Codebook(
    "price_lists.csv",
    "Answers to the list of prices for one of two parts",
    (
        SESSION,
        PARTICIPANT,
        Column("row", "whole", "The row of the list, from 1.", required=True),
        Column("first", "label", "The first part on offer.", required=True),
        Column("second", "label", "The second.", required=True),
        Column(
            "price", "number", "Of the second; if negative, of the first.", True, least=-(10**6)
        ),
        Column("chosen", "label", "The part chosen in this row.", required=True),
        Column("drawn", "flag", "1 in the row that was played and paid.", required=True),
        Column("played", "label", "The part that the person then played."),
        Column("stakes", "number", "What winning every game of that part would pay.", True),
    ),
)
