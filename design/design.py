"""A session's design: one validated, frozen object, built from an oTree session config."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from design.fields import Money, Settings, Whole, validated, word
from design.games import GAMES, GameSettings
from design.outcome import Outcome
from design.survey import Question
from design.treatment import Treatment
from solver.errors import InputError, unknown

# Keys of a session config that belong to oTree.
OTREE_KEYS = frozenset(
    {
        "app_sequence",
        "display_name",
        "doc",
        "mturk_hit_settings",
        "name",
        "num_demo_participants",
        "participation_fee",
        "real_world_currency_per_point",
        "use_browser_bots",
    }
)
ONLINE_DEFAULTS = {"turn_seconds": 30, "lobby_seconds": 600, "quiz_tries": 2}


class Design(Settings):
    treatments: tuple[Treatment, ...] = Field(min_length=1, max_length=12)
    platform: Literal["lab", "prolific", "mturk", "generic", "friends"] = "lab"
    onboarding: bool = True
    """Whether consent, instructions, quiz and practice come before the games."""
    quiz_tries: Whole = Field(default=0, ge=0, le=20)
    start_together: bool = False
    lobby_seconds: Whole = Field(default=0, ge=0, le=86_400)
    turn_seconds: Whole = Field(default=0, ge=0, le=3600)
    max_timeouts: Whole = Field(default=3, ge=1, le=100)
    computer_seconds: float = Field(default=0.8, ge=0, le=10)
    currency: str = Field(default="$", min_length=1, max_length=8)
    show_up_fee: Money = Decimal("5.00")
    waiting_pay: Money = Decimal("0.00")
    """For each minute in the lobby."""
    completion_codes: dict[Outcome, str] = Field(default={})
    completion_urls: dict[Outcome, str] = Field(default={})
    survey: tuple[Question, ...] = Field(default=(), max_length=30)

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """Flat settings hold for every treatment; `treatments` maps labels to what differs."""
        design = cls.from_record(config)
        for treatment in design.treatments:
            treatment.game.check_computer(treatment.computer)
        return design

    @classmethod
    def from_record(cls, config: Mapping[str, Any]) -> Self:
        """A design that was played opens anywhere, even where its game is too large to solve."""
        game = game_of(config)
        _check_names(config, setting_names(game), OTREE_KEYS)
        defaults = ONLINE_DEFAULTS if is_online(config.get("platform", "lab")) else {}
        treatments = _treatments(game, config)
        chosen = {
            k: v for k, v in config.items() if not (k in ONLINE_DEFAULTS and word(v) == "auto")
        }
        return validated(cls, {**defaults, **chosen, "treatments": treatments})

    def to_config(self) -> dict[str, Any]:
        """Every setting, defaults included, as JSON data that `from_config` reads back."""
        config = self.model_dump(mode="json")
        arms = {arm.pop("label"): {**arm.pop("game"), **arm} for arm in config["treatments"]}
        return {**config, "game": self.treatments[0].game.name, "treatments": arms}

    def treatment(self, label: str) -> Treatment:
        for treatment in self.treatments:
            if treatment.label == label:
                return treatment
        raise unknown("treatment", label, (treatment.label for treatment in self.treatments))

    @property
    def online(self) -> bool:
        return is_online(self.platform)

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [question.name for question in self.survey]
        if len(set(names)) < len(names):
            raise ValueError("Bad setting survey: two questions have the same name")
        if len({treatment.label for treatment in self.treatments}) < len(self.treatments):
            raise ValueError("Bad setting treatments: two have the same label")
        for url in self.completion_urls.values():
            if not url.startswith(("https://", "http://")):
                raise ValueError(f"Bad setting completion_urls: {url!r} is no web address")
        return self


def is_online(platform: object) -> bool:
    return word(platform) in ("prolific", "mturk", "generic")


def game_of(config: Mapping[str, Any]) -> type[GameSettings]:
    name = word(str(config.get("game", "race")))
    if name not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name]


def setting_names(game: type[GameSettings]) -> set[str]:
    return {*Design.model_fields, *_treatment_names(game)}


def _treatment_names(game: type[GameSettings]) -> set[str]:
    return {*Treatment.model_fields, *game.model_fields}


def _check_names(
    settings: Mapping[str, Any], known: set[str], others: frozenset[str] = frozenset()
) -> None:
    for name in settings:
        if name not in known and name not in others:
            raise unknown("setting", name, sorted(known))


def _treatments(game: type[GameSettings], config: Mapping[str, Any]) -> tuple[Treatment, ...]:
    arms = config.get("treatments") or {config.get("label", ""): {}}
    if not isinstance(arms, Mapping) or not all(isinstance(a, Mapping) for a in arms.values()):
        raise InputError("Bad setting treatments: it must map each label to a table of settings.")
    treatments = []
    for label, differences in arms.items():
        _check_names(differences, _treatment_names(game) - {"game", "label"})
        settings = {**config, **differences, "label": label}
        treatments.append(Treatment.from_settings(validated(game, settings), settings))
    return tuple(treatments)
