"""oTree's templates do not escape what they print, so everything passes through here first."""

import json
from collections.abc import Mapping
from html import escape
from typing import Any


def escaped(value: Any) -> Any:
    """The value with every text in it, however deep, made safe for HTML and its attributes."""
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, Mapping):
        return {key: escaped(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [escaped(item) for item in value]
    return value


def json_attribute(value: Any) -> str:
    return escape(json.dumps(value))
