"""Marking the quiz. A question has numbered `choices`, or else asks for a whole number."""

import re
from collections.abc import Mapping
from typing import Any


def mark(questions: Mapping[str, Any], form: Mapping[str, str]) -> dict[str, dict[str, Any]] | None:
    """Each answer and whether it is right, or None if one is missing, which costs no try."""
    marked = {}
    for name, question in questions.items():
        answer = whole_number(form.get(f"answer_{name}", ""))
        if answer is None:
            return None
        marked[name] = {"answer": answer, "correct": answer == int(question["answer"])}
    return marked


def whole_number(text: str) -> int | None:
    typed = re.fullmatch(r"\s*([+-]?\d{1,9})([.,]0*)?\s*", text)
    return int(typed[1]) if typed else None


def right_answers(questions: Mapping[str, Any]) -> dict[str, str]:
    """The form that passes, for bots and simulated subjects."""
    return {f"answer_{name}": str(question["answer"]) for name, question in questions.items()}
