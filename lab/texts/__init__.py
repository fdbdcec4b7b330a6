"""Every word that a subject reads: the defaults, a study's rewording, and the design's numbers."""

from lab.texts.files import default_files, text_file
from lab.texts.wording import (
    check_texts,
    default_texts,
    direction,
    fill,
    money,
    resolve,
    rules_of,
    to_html,
)

__all__ = [
    "check_texts",
    "default_files",
    "default_texts",
    "direction",
    "fill",
    "money",
    "resolve",
    "rules_of",
    "text_file",
    "to_html",
]
