"""The kinds of value that settings take, and how a bad one is reported."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal, TypeVar, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from solver.errors import InputError


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


Whole = Annotated[int, BeforeValidator(_not_a_switch)]
Money = Annotated[Decimal, Field(ge=0, le=1_000_000, decimal_places=2)]
Rate = Annotated[Decimal, Field(ge=0, le=1_000_000, decimal_places=6)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


S = TypeVar("S", bound=Settings)


def word(value: Any) -> Any:
    """One of a setting's fixed choices, however it was typed."""
    return value.strip().lower() if isinstance(value, str) else value


def validated(model: type[S], values: Mapping[str, Any]) -> S:
    """The model made of those `values` that are its fields, or an error naming each bad one."""
    given = {
        name: word(values[name]) if get_origin(field.annotation) is Literal else values[name]
        for name, field in model.model_fields.items()
        if name in values
    }
    try:
        return model(**given)
    except ValidationError as error:
        raise InputError(" ".join(_explain(problem) for problem in error.errors())) from None


def _explain(problem: Mapping[str, Any]) -> str:
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if not problem["loc"]:
        return f"{reason}."
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"The setting {name} is missing."
    return f"Bad setting {name} = {problem['input']!r}: {reason[0].lower()}{reason[1:]}."
