"""A study's rooms and their seat labels."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field

from design.configs import study_settings
from design.fields import Settings, Whole, validated
from solver.errors import InputError, unknown


def _made_of(characters: str, described: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(characters, text, re.ASCII):
            raise ValueError(f"Use 1 to 40 {described}")
        return text

    return AfterValidator(check)


Name = Annotated[str, _made_of(r"\w{1,40}", "letters, digits and _")]
Label = Annotated[
    str, _made_of(r"\w[\w.-]{0,39}", "letters, digits, dots, - and _, without spaces")
]


class Room(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name
    seats: Whole = Field(default=24, ge=0, le=1000)
    """With none, anyone who has the room's link can enter."""
    labels: tuple[Label, ...] = ()
    secure_links: bool = True

    @property
    def seat_labels(self) -> tuple[str, ...]:
        width = len(str(self.seats))
        return self.labels or tuple(f"{seat:0{width}}" for seat in range(1, self.seats + 1))


def otree_rooms(study: Path) -> list[dict[str, Any]]:
    """oTree's ROOMS. It reads seat labels from files, so this writes them."""
    rooms = []
    for name, settings in study_settings(study).get("rooms", {}).items():
        if not isinstance(settings, dict):
            raise InputError(f"[rooms.{name}] must be a table.")
        for key in settings.keys() - Room.model_fields.keys():
            raise unknown(f"setting in [rooms.{name}]:", key, Room.model_fields)
        room = validated(Room, {**settings, "name": name})
        for label, count in Counter(room.seat_labels).items():
            if count > 1:
                raise InputError(f"In [rooms.{name}], {count} seats have the label {label}.")
        labels = study / ".rooms" / f"{name}.txt"
        labels.parent.mkdir(exist_ok=True)
        labels.write_text("\n".join(room.seat_labels), encoding="utf-8")
        seated = {"participant_label_file": str(labels), "use_secure_urls": room.secure_links}
        rooms.append({"name": name, "display_name": name, **(seated if room.seat_labels else {})})
    return rooms
