"""Writes reference.md from the docstrings of the public names: python docs/make_reference.py"""

import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import Any

PUBLIC: dict[str, tuple[str, ...]] = {
    "solver": (),
    "solver.race.profiles": ("win_probabilities", "best_response", "exploitability"),
    "solver.bidding": (),
    "solver.rules": ("Rules", "CHANCE", "FORFEIT", "check_move"),
    "design": (),
    "design.games": (),
    "analysis": (),
    "analysis.simulation": (),
    "analysis.behaviour": (),
    "analysis.games": ("GameAnalysis", "Options"),
    "analysis.findings": ("Findings",),
    "lab.contract": (),
}
"""Each module's public names. Where none is listed, they are those of its `__all__`."""

_INTRODUCTION = """# Reference

These are the public names, with those of `lab.api`, for oTree apps, and the import paths in this
manual's examples. They [stay compatible](architecture.md#what-stays-compatible); all else
may change.
`docs/make_reference.py` writes this page from the docstrings.
"""


def public_names() -> dict[str, dict[str, Any]]:
    modules = {name: import_module(name) for name in PUBLIC}
    return {
        name: {each: getattr(module, each) for each in PUBLIC[name] or module.__all__}
        for name, module in modules.items()
    }


def page() -> str:
    parts = [_INTRODUCTION]
    for module, names in public_names().items():
        parts.append(f"## {module}\n")
        parts += [_entry(name, value) for name, value in names.items()]
    return "\n".join(parts)


def _entry(name: str, value: Any) -> str:
    if not callable(value):
        return f"### `{name}`\n\nThe constant `{value!r}`.\n"
    lines = [f"### `{name}{_signature(value)}`\n", _markdown(inspect.getdoc(value) or ""), ""]
    for member, inner in vars(value).items() if inspect.isclass(value) else ():
        function = (
            getattr(inner, "fget", None)
            or getattr(inner, "func", None)
            or getattr(inner, "__func__", inner)
        )
        if not member.startswith("_") and inspect.isfunction(function) and function.__doc__:
            called = (
                "" if hasattr(inner, "fget") or hasattr(inner, "func") else _signature(function)
            )
            summary = " ".join(inspect.cleandoc(function.__doc__).split("\n\n")[0].split())
            lines.append(f"- `.{member}{called}`: {summary}")
    return "\n".join(lines).rstrip() + "\n"


def _signature(value: Any) -> str:
    """Only the parameters' names: the docstring gives the rest."""
    # Users get these from us, or subclass them, and do not call them.
    handed_out = "\nAttributes\n" in (inspect.getdoc(value) or "") or hasattr(value, "model_fields")
    if inspect.isclass(value) and (handed_out or issubclass(value, Exception)):
        return ""
    names = [
        str(p).split(":")[0].split("=")[0] for p in inspect.signature(value).parameters.values()
    ]
    shown = [name for name in names if name not in ("self", "cls") and not name.startswith("_")]
    return "" if getattr(value, "_is_protocol", False) else f"({', '.join(shown)})"


def _markdown(docstring: str) -> str:
    """NumPy's sections become lists, and its examples code."""
    text, *sections = re.split(r"\n+(\w[\w ]*)\n-{3,}\n", docstring)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            text += f"\n\n```pycon\n{body.strip()}\n```"
        else:
            items = re.findall(r"^(\S.*)((?:\n +.*)*)", body, re.MULTILINE)
            listed = [
                f"- `{head}` {' '.join(rest.split())}" if rest else head for head, rest in items
            ]
            text += f"\n\n{title}:\n\n" + "\n".join(listed)
    return text


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), encoding="utf-8")
