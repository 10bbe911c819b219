"""Queries whose SQL is built once. For a look-up by key, building it takes the ORM ten times as long as the answer."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from copy import copy
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, ParamSpec, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Expression, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

# For each query. A list of each length is another shape.
MOST_SHAPES = 128
MOST_VALUES_IN_A_LOOK_UP = 40
USES_BEFORE_A_PLAN_IS_KEPT = 5
FIELDS: dict[type, "models.Field[Any, Any]"] = {
    datetime: models.DateTimeField(),
    int: models.BigIntegerField(),
    str: models.TextField(),
    UUID: models.UUIDField(),
}


class Blank(NamedTuple):
    """Where an argument's value goes, or its values if it has a length."""

    name: str
    kind: type
    length: int | None = None

    def filled(self, arguments: Mapping[str, Any], connection: Any) -> list[Any]:
        values = [arguments[self.name]] if self.length is None else arguments[self.name]
        return [FIELDS[self.kind].get_db_prep_value(value, connection) for value in values]


class Placeholder(Expression):
    def __init__(self, blank: Blank) -> None:
        super().__init__(FIELDS[blank.kind])
        self.blank = blank

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        length = self.blank.length
        return "%s" if length is None else f"({', '.join(['%s'] * length)})", [self.blank]


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turns a function that builds a queryset from keyword arguments into one that gives its rows.

    It runs once for each shape of its arguments, and is given placeholders for all but booleans and empty values. So it
    may ask whether an argument is empty and nothing more, and must read nothing else that changes, such as the time.
    """

    @lru_cache(MOST_SHAPES)
    def compiled(
        _vendor: str, shape: tuple[tuple[str, object], ...]
    ) -> tuple[QuerySet[Any, Row], Any, str, tuple[Any, ...]] | None:
        arguments = {name: Placeholder(value) if isinstance(value, Blank) else value for name, value in shape}
        queryset = build(**arguments)  # type: ignore[call-arg,arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            sql, params = compiler.as_sql()
        except EmptyResultSet:
            return None
        return queryset, compiler, sql, params

    def rows(*by_position: Arguments.args, **arguments: Arguments.kwargs) -> list[Row]:
        if by_position:
            raise TypeError(f"{build.__name__} takes only keyword arguments.")
        connection = connections[DEFAULT_DB_ALIAS]
        if not (built := compiled(connection.vendor, tuple(map(_shape_of, arguments.items())))):
            return []
        template, compiler, sql, params = built
        # Threads share what was compiled, and each has a connection of its own.
        queryset, compiler = template.all(), copy(compiler)
        filled = (one.filled(arguments, connection) if isinstance(one, Blank) else [one] for one in params)
        values = list(chain.from_iterable(filled))
        compiler.connection, compiler.as_sql = connection, lambda: (sql, values)
        queryset.query.get_compiler = lambda *_arguments, **_options: compiler  # type: ignore[method-assign]
        # With a limit or a long list, the best plan depends on the values.
        is_look_up = not template.query.is_sliced and len(values) <= MOST_VALUES_IN_A_LOOK_UP
        with _keeping_the_plan(connection) if is_look_up else nullcontext():
            return list(queryset)

    return rows


def prefetch(related: Any, rows: Sequence[models.Model]) -> None:
    """Has a reverse foreign key's manager give these rows, as `prefetch_related` would after a query of its own."""
    instance, field, queryset = related.instance, related.field, related.get_queryset()
    for row in rows:
        setattr(row, field.name, instance)
    queryset._result_cache, queryset._prefetch_done = list(rows), True
    vars(instance).setdefault("_prefetched_objects_cache", {})[field.remote_field.cache_name] = queryset


@contextmanager
def _keeping_the_plan(connection: Any) -> Iterator[None]:
    """PostgreSQL, too, takes longer to plan than to answer. It keeps plans only for values that are sent apart."""
    session = connection.connection if connection.vendor == "postgresql" else None
    # Django's log of queries would have no SQL for these.
    if session is None or connection.queries_logged:
        yield
        return
    from django.db.backends.postgresql.base import ServerBindingCursor  # type: ignore[attr-defined]

    usual = session.cursor_factory, session.prepare_threshold
    session.cursor_factory, session.prepare_threshold = ServerBindingCursor, USES_BEFORE_A_PLAN_IS_KEPT
    try:
        yield
    finally:
        session.cursor_factory, session.prepare_threshold = usual


def _shape_of(argument: tuple[str, object]) -> tuple[str, object]:
    name, value = argument
    if isinstance(value, Collection) and not isinstance(value, str):
        return name, Blank(name, _kind_of(next(iter(value))), len(value)) if value else ()
    return name, Blank(name, _kind_of(value)) if value and value is not True else value


def _kind_of(value: object) -> type:
    return next(kind for kind in FIELDS if isinstance(value, kind))
