"""Memories by user, agent or file."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple
from uuid import UUID

from django.db.models import Case, Count, Expression, F, Func, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Cast, Coalesce, Length, LPad, Substr
from django.db.models.lookups import EndsWith

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import Page, first_page
from memoryhub.models import FileLine, Memory
from memoryhub.vocabulary import ActorKind, Source

# Line numbers are compared as padded text, since a reference may end in more digits than an integer holds.
LINE_DIGITS = 9


class Grouping(StrEnum):
    USER = auto()
    AGENT = auto()
    FILE = auto()


class Group(NamedTuple):
    name: str
    memories: int


@dataclass(frozen=True)
class Groups:
    items: list[Group]
    next: str | None


def list_groups(actor: Actor, by: Grouping, *, containing: str, after: str, limit: int) -> Groups:
    """Counts active memories, in the order of the names."""
    names = {Grouping.USER: F("user_id"), Grouping.AGENT: _agent(), Grouping.FILE: _file()}
    memories = access.visible_memories(actor).active()
    if by == Grouping.FILE:
        # This cheap test spares most rows the exact one.
        memories = memories.filter(Q(source=Source.DOCUMENT) | Q(pk__in=FileLine.objects.values("memory_id")))
    named = memories.annotate(name=names[by]).filter(name__gt=after)
    if containing:
        named = named.filter(name__icontains=containing)
    rows = named.values_list("name").annotate(size=Count("*")).order_by("name")[: limit + 1]
    return _page_of([Group(*row) for row in rows], limit)


def sizes_by_agent(actor: Actor) -> dict[str, int]:
    memories = access.visible_memories(actor).active().annotate(name=_agent()).exclude(name="")
    return dict(memories.values_list("name").annotate(size=Count("*")).order_by())


def list_counted(sizes: Mapping[str, int], *, containing: str, after: str, limit: int) -> Groups:
    """As `list_groups`, for groups that a census has counted."""
    names = sorted(name for name in sizes if name > after and containing.casefold() in name.casefold())
    return _page_of([Group(name, sizes[name]) for name in names[: limit + 1]], limit)


def _page_of(found: list[Group], limit: int) -> Groups:
    return Groups(found[:limit], found[limit - 1].name if len(found) > limit else None)


def of_agent(memories: QuerySet[Memory], name: str) -> QuerySet[Memory]:
    return memories.alias(agent=_agent()).filter(agent=name)


def page_of_file(memories: QuerySet[Memory], path: str, *, cursor: UUID | None, limit: int) -> Page[Memory]:
    """In the order of the file's lines."""
    synced = FileLine.objects.filter(path=path).values("memory_id")
    # This cheap test spares most rows the exact one.
    likely = memories.filter(Q(source_ref__startswith=path) | Q(pk__in=synced))
    lines = likely.alias(file=_file()).filter(file=path).annotate(line=_line())
    if cursor:
        # The memory at which the last page ended may have left the list since.
        last = Subquery(Memory.objects.filter(pk=cursor).values(line=_line()))
        lines = lines.filter(Q(line__gt=last) | Q(line=last, pk__gt=cursor))
    return first_page(lines.order_by("line", "pk"), limit)


def _agent() -> Expression:
    """The agent that a memory is for or, if it is for all, the one that wrote it."""
    return Case(When(agent_id="", author_kind=ActorKind.AGENT, then="author_name"), default="agent_id")


def _file() -> Expression:
    """Where sync last saw the line, or else the document that the memory cites as `path` or `path:line`."""
    cited = Case(
        When(~Q(source=Source.DOCUMENT), then=Value("")),
        When(_cites_a_line(), then=_trimmed(_before_digits(), ":")),
        default="source_ref",
        output_field=TextField(),
    )
    return Coalesce(_synced("path"), cited, output_field=TextField())


def _line() -> Expression:
    cited = Case(When(_cites_a_line(), then=Substr("source_ref", Length(_before_digits()) + 1)), default=Value(""))
    number = Coalesce(Cast(_synced("number"), TextField()), cited, output_field=TextField())
    return LPad(number, LINE_DIGITS, Value("0"), output_field=TextField())


def _synced(field: str) -> Subquery:
    return Subquery(FileLine.objects.filter(memory=OuterRef("pk")).order_by("folder").values(field)[:1])


def _cites_a_line() -> EndsWith:
    return EndsWith(_before_digits(), ":")


def _before_digits() -> Func:
    return _trimmed(F("source_ref"), "0123456789")


def _trimmed(text: F | Func, characters: str) -> Func:
    return Func(text, Value(characters), function="RTRIM", output_field=TextField())
