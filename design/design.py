"""A session's design: one validated, frozen object, built from an oTree session config."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import permutations
from math import lcm
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from design import apps, arms
from design.apps import AppSequence
from design.fields import Money, Settings, Whole, validated, word
from design.flags import Flag
from design.idle import idle_settings
from design.outcome import Outcome
from design.survey import Question
from design.treatment import Treatment
from solver.errors import InputError, unknown

# Keys of a session config that belong to oTree.
OTREE_KEYS = frozenset(
    {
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
INFORMAL_PLATFORMS = ("class", "friends")
UNPAID = {"show_up_fee": 0, "prize": 0, "point_value": 0, "waiting_pay": 0}
"""The defaults in a class and between friends."""
PROLIFIC_CURRENCIES = ("£", "$", "GBP", "USD", "US$")
MOST_PARTS = 6


class Design(Settings):
    """All the settings of a session. `load_design` makes one from a session config.

    Its fields are the settings of the same names. `treatments` lists the treatments or the parts.
    """

    treatments: tuple[Treatment, ...] = Field(min_length=1, max_length=12)
    parts: bool = False
    """Whether each person goes through all the treatments."""
    order: Literal["fixed", "random", "counterbalanced"] = "fixed"
    """The order of the parts, which each matching group is given as a whole."""
    paid_games: Whole = Field(default=0, ge=0)
    """How many games are drawn for pay from all parts together; 0 leaves it to each part."""
    common_dice: bool = False
    """Whether the nth matching group of each treatment gets the same dice."""
    primary_contrast: tuple[str, ...] = ()
    """The two treatments whose difference the study is about."""
    app_sequence: tuple[str, ...]
    platform: Literal["lab", "prolific", "sona", "generic", "friends", "class", "mturk"] = "lab"
    """Where the people come from. A class joins by nickname, and is asked for no consent."""
    rehearsal: bool = False
    """Whether this is a trial run, which is neither paid nor exported."""
    onboarding: bool = True
    """Whether consent, instructions, quiz and practice come before the games."""
    quiz_tries: Whole = Field(default=0, ge=0, le=20)
    """Tries at the first quiz before a person is sent to the end; 0 means no limit."""
    start_together: bool = False
    """Whether matching waits for everyone, and is then random."""
    lobby_seconds: Whole = Field(default=0, ge=0, le=86_400)
    """The longest wait for a match; 0 means no cap."""
    turn_seconds: Whole = Field(default=0, ge=0, le=3600)
    """The time for each decision; 0 means no clock."""
    max_timeouts: Whole = Field(default=3, ge=1, le=100)
    """At this many forfeited turns, a computer takes the seat."""
    computer_seconds: float = Field(default=0.8, ge=0, le=10)
    """The pause before a computer's move."""
    currency: str = Field(default="$", min_length=1, max_length=8)
    """Shown with each amount."""
    round_to: Money = Field(default=Decimal("0.01"), gt=0)
    """The smallest amount that is paid. Totals round up to it."""
    show_up_fee: Money = Decimal("5.00")
    """For taking part."""
    fee_paid_by: Literal["auto", "platform", "researcher"] = "auto"
    """Who pays it online. With auto, Prolific and Connect do, and elsewhere it is in your batch."""
    waiting_pay: Money = Decimal("0.00")
    """For each minute in the lobby."""
    completion_codes: dict[Outcome, str] = Field(default={})
    completion_urls: dict[Outcome, str] = Field(default={})
    survey: tuple[Question, ...] = Field(default=(), max_length=30)
    screening: bool = True
    """Whether to count signs of scripts and outside help. The consent page then says so."""
    exclude_flags: tuple[Flag, ...] = ()
    """The flags whose people the analysis leaves out. They are paid all the same."""

    @classmethod
    def from_config(cls, config: Mapping[str, Any], study: Path | None = None) -> Self:
        """Flat settings hold for every treatment; `treatments` or `parts` give what differs.

        `study` is the folder with the study's own games and apps.
        """
        config = _with_defaults(config)
        made = [arms.new_treatment(config, arm, study) for arm in arms.arms_of(config)]
        design = cls._of(config, arms.in_one_group(made) if config.get("parts") else made)
        known = {*cls.model_fields, *arms.treatment_names(type(arm.game) for arm in made)}
        for_apps = apps.names_in(design.apps.own, study) if study else set()
        arms.check_names(config, known, OTREE_KEYS | for_apps)
        for treatment in design.treatments:
            treatment.game.check_computer(treatment.computer)
        if design.platform == "prolific" and design.currency not in PROLIFIC_CURRENCIES:
            raise InputError(
                f"Bad setting currency = {design.currency!r}: Prolific pays in £ or $, and would "
                "read each amount as one of those."
            )
        return design

    @classmethod
    def from_record(cls, config: Mapping[str, Any], study: Path | None = None) -> Self:
        """A design that was played opens anywhere, even without the code of its games or apps."""
        config = _with_defaults(config)
        return cls._of(
            config, [arms.stored_treatment(config, a, study) for a in arms.arms_of(config)]
        )

    @classmethod
    def _of(cls, config: Mapping[str, Any], treatments: list[Treatment]) -> Self:
        playing = dict.fromkeys(app for arm in treatments for app in arm.game.apps)
        parts = bool(config.get("parts"))
        derived = {"treatments": treatments, "parts": parts} | ({} if parts else {"paid_games": 0})
        usual = (apps.FIRST_APP, *playing, apps.LAST_APP)
        return validated(cls, {"app_sequence": usual, **config, **derived})

    def to_config(self) -> dict[str, Any]:
        """Every setting, defaults included, as JSON data that `from_config` reads back."""
        config = self.model_dump(mode="json", exclude={"treatments", "parts"})
        config["game"] = self.treatments[0].game.name
        listed = [treatment.to_config() for treatment in self.treatments]
        if self.parts:
            return config | {"parts": listed}
        del config["paid_games"]
        return config | {"treatments": {arm.pop("label"): arm for arm in listed}}

    def with_chosen_starts(self) -> Self:
        """With any starts that are left to the program. Choosing them solves the game."""
        games, treatments = [treatment.game for treatment in self.treatments], []
        for treatment in self.treatments:
            game = treatment.game.with_chosen_starts(treatment.games, games)
            settings = {name: getattr(treatment, name) for name in Treatment.model_fields}
            same = game is treatment.game
            treatments.append(treatment if same else Treatment.from_settings(game, settings))
        if tuple(treatments) == self.treatments:
            return self
        settings = {name: getattr(self, name) for name in type(self).model_fields}
        return validated(type(self), settings | {"treatments": treatments})

    @cached_property
    def apps(self) -> AppSequence:
        return apps.split(self.app_sequence)

    @cached_property
    def sequences(self) -> tuple[tuple[Treatment, ...], ...]:
        """What a matching group can be given: treatments, in the order of play."""
        if not self.parts:
            return tuple((treatment,) for treatment in self.treatments)
        sequences = []
        for first in {part.between: part for part in self.treatments}.values():
            parts = self.played_with(first)
            # A part that is chosen comes last, when both of its offers have been tried.
            count = sum(not part.choose_between for part in parts)
            orders = {
                "fixed": [tuple(range(count))],
                "random": list(permutations(range(count))),
                "counterbalanced": _williams_square(count),
            }
            sequences += [(*(parts[k] for k in o), *parts[count:]) for o in orders[self.order]]
        return tuple(sequences)

    @property
    def first_treatments(self) -> list[Treatment]:
        """Those with which a person can begin."""
        return list({sequence[0].label: sequence[0] for sequence in self.sequences}.values())

    def group_size(self, first: Treatment) -> int:
        """People in a full matching group that begins with this treatment."""
        return max(treatment.group_size for treatment in self.played_with(first))

    def smallest_group(self, first: Treatment) -> int:
        """The fewest people who can fill every table, in every part."""
        return lcm(*(treatment.people_per_game for treatment in self.played_with(first)))

    @property
    def block_size(self) -> int:
        """People in one matching group for each way to begin."""
        return sum(map(self.group_size, self.first_treatments))

    def played_with(self, one: Treatment) -> tuple[Treatment, ...]:
        """All that a person plays who plays this one, as the design lists them."""
        if not self.parts:
            return (one,)
        return tuple(part for part in self.treatments if part.between == one.between)

    def treatment(self, label: str) -> Treatment:
        for treatment in self.treatments:
            if treatment.label == label:
                return treatment
        raise unknown("treatment", label, (treatment.label for treatment in self.treatments))

    @property
    def online(self) -> bool:
        return is_online(self.platform)

    def platform_pays_fee(self, submission: str) -> bool:
        """Of the generic platforms, only Connect is known to pay, and it names each submission."""
        if self.online and self.fee_paid_by != "auto":
            return self.fee_paid_by == "platform"
        on_connect = self.platform == "generic" and bool(submission)
        return on_connect or self.platform in ("prolific", "mturk")

    @property
    def is_class(self) -> bool:
        return self.platform == "class"

    @property
    def asks_consent(self) -> bool:
        return self.onboarding and not self.is_class

    @property
    def screens(self) -> bool:
        return self.screening and self.is_study

    @property
    def is_study(self) -> bool:
        """Whether people are subjects of research, as students and friends at play are not."""
        return self.asks_consent or self.platform not in INFORMAL_PLATFORMS

    @property
    def paid(self) -> bool:
        """Whether anyone can earn money. A study's own apps may pay whatever they like."""
        amounts = [self.show_up_fee, self.waiting_pay, *(arm.stake for arm in self.treatments)]
        amounts += [question.reward for question in self.survey]
        amounts += [part.budget for part in self.treatments if part.choose_between]
        return any(amounts) or (self.is_study and bool(self.apps.own))

    @property
    def decimals(self) -> int:
        """How many an amount needs: none for whole units, and else those of cents."""
        return 2 if self.round_to % 1 else 0

    def written(self, amount: Decimal) -> str:
        """The amount as a plain number, with only the decimals that it needs."""
        return f"{amount:.{2 if amount % 1 else self.decimals}f}"

    def idle_settings(self, among: Collection[str] | None = None) -> list[str]:
        """A sentence for each setting that differs from its default, and yet does nothing."""
        found = idle_settings(self, self.treatments)
        return [sentence for name, sentence in found.items() if among is None or name in among]

    @field_validator("primary_contrast", "exclude_flags", mode="before")
    @classmethod
    def _read_labels(cls, labels: Any) -> Any:
        return [*filter(None, labels.split(","))] if isinstance(labels, str) else labels

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        for place, part in enumerate(self.treatments):
            earlier = {t.label: t for t in self.treatments[:place] if not t.choose_between}
            offers = [earlier.get(label) for label in dict.fromkeys(part.choose_between)]
            if not offers:
                continue
            if not (self.parts and len(offers) == 2 and all(offers)):
                raise ValueError("Bad setting choose_between: it must name two earlier parts")
            if self.played_with(part)[-1] is not part:
                raise ValueError("Bad setting choose_between: only the last part can be chosen")
            for offer in filter(None, offers):
                if offer.people_per_game > 1:
                    raise ValueError('Bad setting choose_between: it needs opponent = "computer"')
                if _terms(offer) != _terms(part):
                    raise ValueError(
                        "Bad setting choose_between: it and both its parts need the same games, "
                        "players, starts and pay"
                    )
        return self

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if not self.parts:
            if self.order != "fixed":
                raise ValueError(f"Bad setting order = {self.order!r}: there are no parts to order")
            return self
        if len(self.played_with(self.treatments[0])) > MOST_PARTS:
            raise ValueError(f"Bad setting parts: there may be at most {MOST_PARTS}")
        games = min(sum(part.games for part in self.played_with(one)) for one in self.treatments)
        if self.paid_games > games:
            raise ValueError(
                f"Bad setting paid_games = {self.paid_games}: there are only {games} games"
            )
        if self.paid_games and any(part.paid_games for part in self.treatments):
            raise ValueError("Bad setting paid_games: set it for the session or for its parts")
        return self

    @model_validator(mode="after")
    def _check(self) -> Self:
        apps.split(self.app_sequence)
        labels, primary = [treatment.label for treatment in self.treatments], self.primary_contrast
        if primary and (len(primary) != 2 or primary[0] == primary[1]):
            raise ValueError("Bad setting primary_contrast: it must name two treatments")
        # A session with one treatment may be compared with another session.
        for label in primary if len(labels) > 1 else ():
            if label not in labels:
                raise unknown("treatment in primary_contrast:", label, labels)
        names = [question.name for question in self.survey]
        if len(set(names)) < len(names):
            raise ValueError("Bad setting survey: two questions have the same name")
        if len(set(labels)) < len(labels):
            setting = "parts" if self.parts else "treatments"
            raise ValueError(f"Bad setting {setting}: two have the same label")
        for url in self.completion_urls.values():
            if not url.startswith(("https://", "http://")):
                raise ValueError(f"Bad setting completion_urls: {url!r} is no web address")
        return self


def _terms(part: Treatment) -> tuple[Any, ...]:
    game = part.game
    return part.games, part.paid_games, part.stake, game.seats, tuple(game.assigned_starts)


def is_online(platform: object) -> bool:
    return word(platform) in ("prolific", "sona", "generic", "mturk")


def is_informal(config: Mapping[str, Any]) -> bool:
    return word(config.get("platform")) in INFORMAL_PLATFORMS


def _with_defaults(config: Mapping[str, Any]) -> dict[str, Any]:
    defaults = ONLINE_DEFAULTS if is_online(config.get("platform", "lab")) else {}
    chosen = {k: v for k, v in config.items() if not (k in ONLINE_DEFAULTS and word(v) == "auto")}
    return (UNPAID if is_informal(config) else defaults) | chosen


def _williams_square(count: int) -> list[tuple[int, ...]]:
    """Orders in which each part comes at each place, and right after each other, equally often."""
    first = [(-(place // 2) if place % 2 == 0 else place // 2 + 1) for place in range(count)]
    rows = [tuple((part + shift) % count for part in first) for shift in range(count)]
    mirrored = [row[::-1] for row in rows] if count % 2 else []
    return list(dict.fromkeys(rows + mirrored))
