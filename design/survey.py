"""The survey's questions, which come before the games, between parts, or before payment."""

from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from design.fields import Money, Settings, Whole
from solver.errors import InputError

LONGEST_ANSWER = 2000


class Question(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    # Short and plain, so that "survey_" + name is a legal variable name in Stata and R.
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,23}$")
    text: str = Field(min_length=1)
    kind: Literal["choice", "number", "text"] = "choice"
    choices: tuple[str, ...] = ()
    least: Whole = 0
    most: Whole = 1000
    required: bool = False
    when: Literal["before", "between", "after"] = "after"
    """Before the games, between parts, or after all the games."""
    treatments: tuple[str, ...] = ()
    """The labels of the only treatments or parts that it is asked in."""
    answer: str = ""
    """The right answer, if there is one."""
    tolerance: Whole = Field(default=0, ge=0)
    """How far a number may be from the answer, and still be right."""
    reward: Money = Decimal("0.00")

    @field_validator("treatments", mode="before")
    @classmethod
    def _one_or_more(cls, labels: Any) -> Any:
        return [labels] if isinstance(labels, str) else labels

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind == "choice" and len(self.choices) < 2:
            raise ValueError(f"the question {self.name!r} needs at least two choices")
        if self.least > self.most:
            raise ValueError(f"the question {self.name!r} has least above most")
        if self.answer and not self.allows(self.answer):
            raise ValueError(f"nobody can give {self.answer!r}, the answer to {self.name!r}")
        if (self.reward or self.tolerance) and not self.answer:
            raise ValueError(f"the question {self.name!r} has a reward or tolerance but no answer")
        return self

    @property
    def example(self) -> str:
        """An answer that the question allows, for simulated subjects."""
        if self.kind == "choice":
            return self.choices[0]
        return str(self.least) if self.kind == "number" else "simulated"

    def read(self, answer: str) -> str:
        """The answer as it is stored, or InputError."""
        if not self.allows(answer):
            raise InputError(f"{answer.strip()!r} is no answer to the question {self.name!r}.")
        # A number may be typed in any script's digits.
        return str(int(answer)) if self.kind == "number" and answer.strip() else answer.strip()

    def allows(self, answer: str) -> bool:
        if not (answer := answer.strip()):
            return not self.required
        if len(answer) > LONGEST_ANSWER:
            return False
        if self.kind == "number":
            digits = answer.removeprefix("-")
            return digits.isdecimal() and self.least <= int(answer) <= self.most
        return self.kind == "text" or answer in self.choices

    def is_right(self, given: str) -> bool:
        if not (given and self.answer):
            return False
        if self.kind == "number":
            return abs(int(given) - int(self.answer)) <= self.tolerance
        return (
            given == self.answer if self.kind == "choice" else given.lower() == self.answer.lower()
        )
