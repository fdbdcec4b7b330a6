"""Starts oTree in a study's folder, which holds none of our apps and any number of its own."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from math import lcm
from pathlib import Path

import otree.common
import otree.main
import otree.settings
import sqlalchemy

from design import Design
from design.apps import FIRST_APP, LAST_APP, game_apps, source_of
from design.games.registry import make_importable
from lab.study.app_settings import assigned_fields
from solver.errors import InputError, faulty_code


def set_up(apps: Sequence[str]) -> None:
    ours = {FIRST_APP, *game_apps(), LAST_APP}
    # oTree would tell an app's style by reading ./APP/__init__.py, and so need copies of ours.
    is_noself = otree.common.is_noself
    otree.common.is_noself = lambda app: app in ours or is_noself(app)
    otree.settings.OTREE_APPS[:] = apps
    own = [app for app in apps if app not in ours]
    for app in own:
        _load(app)
    otree.main.setup()
    if own:
        _add_new_columns()
        _separate_addresses([*sorted(ours), *own])
        _check_currencies()
        _fit_demos()


def _load(app: str) -> None:
    from otree.models import Participant, Session

    make_importable(Path(app))
    _check_shared_names(app)
    try:
        otree.common.get_models_module(app)
        otree.common.get_pages_module(app).page_sequence  # noqa: B018 - fails where it is missing
    except Exception as error:
        raise faulty_code(f"The app {app}", error) from error
    declared = {
        Participant: otree.settings.PARTICIPANT_FIELDS,
        Session: otree.settings.SESSION_FIELDS,
    }
    for model, fields in declared.items():
        assigned = assigned_fields(Path(app), model.__name__.lower())
        fields += sorted(name for name in assigned - set(fields) if not hasattr(model, name))


def _check_shared_names(app: str) -> None:
    """Under stock oTree, a module beside the apps hides an installed one of its name."""
    source = source_of(app, Path.cwd())
    for module in Path.cwd().glob("*.py"):
        if re.search(rf"(?m)^\s*(from|import) {re.escape(module.stem)}\b", source):
            spec = None if module.stem == "settings" else find_spec(module.stem)
            if spec and spec.origin != str(module):
                raise InputError(
                    f"The app {app} imports {module.name}, but Python already has a module of that "
                    "name. Rename it."
                )


def _separate_addresses(apps: Sequence[str]) -> None:
    """An own app may well call itself "end" in its address, as one of ours does."""
    taken = set()
    for app in apps:
        constants = otree.common.get_constants(app)
        name = constants.get_normalized("name_in_url")
        while name in taken:
            name += "_"
        taken.add(name)
        type.__setattr__(
            constants, "NAME_IN_URL" if constants.__name__ == "C" else "name_in_url", name
        )


def _check_currencies() -> None:
    from lab.web.own_apps import check_currency

    for config in otree.settings.SESSION_CONFIGS:
        check_currency(Design.from_config(config, Path.cwd()))


def _add_new_columns() -> None:
    """oTree has no migrations, so an app that gained a field would fail on every page."""
    from otree.database import AnyModel, engine

    quote, inspector = engine.dialect.identifier_preparer.quote, sqlalchemy.inspect(engine)
    for table in AnyModel.metadata.tables.values():
        stored = {column["name"] for column in inspector.get_columns(table.name)}
        for column in table.columns:
            if column.name not in stored:
                kind = column.type.compile(engine.dialect)
                engine.execute(f"ALTER TABLE {quote(table.name)} ADD {quote(column.name)} {kind}")


def _fit_demos() -> None:
    """oTree wants a number of people that every app's groups divide."""
    from otree.session import SESSION_CONFIGS_DICT

    for config in SESSION_CONFIGS_DICT.values():
        config["num_demo_participants"] = lcm(config["num_demo_participants"], config.get_lcm())
