"""The questions asked before payment."""

from typing import Literal, Self

from pydantic import Field, model_validator

from design.fields import Settings, Whole
from solver.errors import InputError

LONGEST_ANSWER = 2000


class Question(Settings):
    # Short and plain, so that "survey_" + name is a legal variable name in Stata and R.
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,23}$")
    text: str = Field(min_length=1)
    kind: Literal["choice", "number", "text"] = "choice"
    choices: tuple[str, ...] = ()
    least: Whole = 0
    most: Whole = 1000
    required: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind == "choice" and len(self.choices) < 2:
            raise ValueError(f"the question {self.name!r} needs at least two choices")
        if self.least > self.most:
            raise ValueError(f"the question {self.name!r} has least above most")
        return self

    @property
    def example(self) -> str:
        """An answer that the question allows, for simulated subjects."""
        if self.kind == "choice":
            return self.choices[0]
        return str(self.least) if self.kind == "number" else "simulated"

    def read(self, answer: str) -> str:
        """The answer as it is stored, or InputError."""
        answer = answer.strip()
        if not self._allows(answer):
            raise InputError(f"{answer!r} is no answer to the question {self.name!r}.")
        return answer

    def _allows(self, answer: str) -> bool:
        if not answer:
            return not self.required
        if len(answer) > LONGEST_ANSWER:
            return False
        if self.kind == "number":
            digits = answer.removeprefix("-")
            return digits.isascii() and digits.isdigit() and self.least <= int(answer) <= self.most
        return self.kind == "text" or answer in self.choices
