"""Has oTree reuse its few SQL queries. Writing them anew was most of a page's processor time."""

from typing import Any

import otree.database
from otree.database import AnyModel, db
from sqlalchemy import bindparam
from sqlalchemy.ext import baked
from sqlalchemy.orm.exc import NoResultFound

_bakery = baked.bakery()


def reuse_queries() -> None:
    get, get_or_404 = AnyModel.objects_get.__func__, otree.database.DBWrapper.get_or_404

    def objects_get(model: Any, *conditions: Any, **values: Any) -> Any:
        found = None if conditions else _find(model, values)
        return get(model, *conditions, **values) if found is None else found

    def found_or_404(wrapper: Any, model: Any, **values: Any) -> Any:
        found = _find(model, {name: value for name, value in values.items() if name != "msg"})
        return get_or_404(wrapper, model, **values) if found is None else found

    AnyModel.objects_get = classmethod(objects_get)
    otree.database.DBWrapper.get_or_404 = found_or_404


def _find(model: Any, values: dict[str, Any]) -> Any:
    """The one row with these plain values. None leaves any other case, and its error, to oTree."""
    columns = dict(
        (f"{name}_id", value.id) if isinstance(value, AnyModel) else (name, value)
        for name, value in values.items()
    )
    if not all(type(v) in (int, str) and name in model.__table__.c for name, v in columns.items()):
        return None
    names = tuple(columns)
    query = _bakery(
        lambda s: s.query(model).filter_by(**{n: bindparam(n) for n in names}), model, names
    )
    try:
        return query(db._db).params(**columns).one()
    except NoResultFound:
        return None
