"""Who has a place in which session, for a whole study. It needs no session to be replayed."""

from dataclasses import dataclass

from design.design import is_online
from lab.record.event import Event

KINDS = ("created", "arrived", "returned", "consented", "left", "marked", "lapsed")
"""The events that the register follows. Those of an earlier kind must come first."""


@dataclass
class Place:
    session: str
    subject: str
    assignment: str
    study: str = ""
    answered: bool = False
    """Whether they got past the consent page, by either button."""
    declined: bool = False


class Register:
    def __init__(self) -> None:
        self.entries: dict[str, str] = {}
        """For the secret part of each entry link, its session."""
        self.places: dict[str, Place] = {}
        """By participant code."""
        self.lapsed: dict[str, str] = {}
        """The session of each code whose place has gone to someone else."""
        self._trials: dict[str, bool] = {}
        self._by_id: dict[str, list[Place]] = {}

    def note(self, event: Event) -> None:
        data = event.data
        if event.kind == "created":
            self.entries[data["entry"]] = event.session
            if is_online(data["design"]["platform"]):
                self._trials[event.session] = bool(data["demo"] or data["design"].get("rehearsal"))
        elif event.kind == "arrived":
            place = Place(event.session, data["subject"], data["assignment"], data.get("study", ""))
            self.places[place.subject] = place
            if data["label"] and event.session in self._trials:
                self._by_id.setdefault(data["label"].casefold(), []).append(place)
        elif event.kind == "returned":
            place = self.places[data["subject"]]
            place.assignment, place.study = data["assignment"], data.get("study") or place.study
        elif event.kind == "marked":
            if event.session in self._trials:
                self._trials[event.session] = data["rehearsal"]
        elif event.kind == "lapsed":
            self.lapsed[data["subject"]] = self.places.pop(data["subject"]).session
        elif event.kind in KINDS:
            place = self.places[data["subject"]]
            place.declined = event.kind == "left" and not place.answered
            place.answered = True

    def is_in_trial(self, participant: str) -> bool:
        place = self.places.get(participant)
        return place is not None and self._trials.get(place.session, False)

    def of_id(self, label: str, session: str) -> list[Place]:
        """The places of a platform id that count for this session. A trial run stands alone."""
        return [
            place
            for place in self._by_id.get(label.casefold(), [])
            if place.subject in self.places
            if place.session == session
            or not (self._trials[place.session] or self._trials[session])
        ]
