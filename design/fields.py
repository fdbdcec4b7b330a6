"""The kinds of value that settings take, and how a bad one is reported."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal, TypeVar, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from solver.errors import InputError


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


Whole = Annotated[int, BeforeValidator(_not_a_switch)]
Money = Annotated[Decimal, Field(ge=0, le=1_000_000, decimal_places=2)]
Rate = Annotated[Decimal, Field(ge=0, le=1_000_000, decimal_places=6)]


def word(value: Any) -> Any:
    """One of a setting's fixed choices, however it was typed."""
    return value.strip().lower() if isinstance(value, str) else value


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, use_attribute_docstrings=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[info.field_name or ""].annotation
        return word(value) if get_origin(annotation) is Literal else value


S = TypeVar("S", bound=Settings)


def validated(model: type[S], values: Mapping[str, Any]) -> S:
    """The model made of those `values` that are its fields, or an error naming each bad one."""
    try:
        return model(**{name: values[name] for name in model.model_fields if name in values})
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
