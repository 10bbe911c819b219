"""What one index covers, and how its rows are read into it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Q, QuerySet

from memoryhub.core.engines import vector_space
from memoryhub.language import terms
from memoryhub.models import Embedding, SearchEntry, Workspace
from memoryhub.models.memories import Content
from memoryhub.models.prepared import prepared
from memoryhub.search.index import Entry, Index
from memoryhub.search.vectors import Vector
from memoryhub.vocabulary import Tier

# Vectors are bulky, and searches wait while what was read is put into their index.
ROWS_PER_READ = 2_000
ENTRY_COLUMNS = [column.name for column in fields(Entry)]


class StoredVector(NamedTuple):
    item_id: UUID
    digest: str
    vector: Vector
    id: int


def analysed(*texts: str) -> str:
    distinct = dict.fromkeys(term for text in texts if text for term in terms(text))
    return f" {' '.join(distinct)} "


def terms_of(content: Content, *former_words: str) -> str:
    """What finds a memory."""
    raw_value = content.question.get("raw_value", "")
    return analysed(content.text, content.applies_when, raw_value, *content.tags, *former_words)


@dataclass(frozen=True)
class Scope:
    user_id: str | None
    """Empty for what has no user; None for what has any user, for the workers and for filters that ask for everyone."""
    archive: bool = False

    def entries(self, workspace: Workspace | str) -> QuerySet[SearchEntry]:
        entries = SearchEntry.objects.filter(self._of_user, workspace=workspace)
        return entries.filter(tier=Tier.ARCHIVE) if self.archive else entries.exclude(tier=Tier.ARCHIVE)

    def embeddings(self, slug: str, space: str) -> QuerySet[Embedding]:
        return Embedding.objects.filter(self._of_user, workspace=slug, archive=self.archive, space=space)

    @property
    def _of_user(self) -> Q:
        return ~Q(user_id="") if self.user_id is None else Q(user_id=self.user_id)


def put_entries(index: Index, entries: QuerySet[SearchEntry]) -> None:
    for values in entries.order_by("id").values_list(*ENTRY_COLUMNS):
        index.put(Entry(*values))


def new_entries(workspace: Workspace, scope: Scope, *, after: int) -> Iterator[list[Entry]]:
    for rows in _in_chunks(partial(_entries_after, slug=workspace.slug, **vars(scope)), after):
        yield [Entry(*row) for row in rows]


def new_vectors(workspace: Workspace, scope: Scope, *, after: int) -> Iterator[list[StoredVector]]:
    for rows in _in_chunks(partial(_vectors_after, slug=workspace.slug, space=vector_space(), **vars(scope)), after):
        yield [StoredVector(item_id, digest, np.frombuffer(vector, "<f4"), pk) for item_id, digest, vector, pk in rows]


def _in_chunks(read: Callable[..., list[Any]], after: int) -> Iterator[list[Any]]:
    """Each row ends with its id."""
    while rows := read(after=after):
        yield rows
        if len(rows) < ROWS_PER_READ:
            return
        after = rows[-1][-1]


@prepared
def _entries_after(*, slug: str, user_id: str | None, archive: bool, after: int) -> QuerySet[SearchEntry, Any]:
    entries = Scope(user_id, archive).entries(slug).filter(id__gt=after)
    return entries.order_by("id").values_list(*ENTRY_COLUMNS)[:ROWS_PER_READ]


@prepared
def _vectors_after(
    *, slug: str, user_id: str | None, archive: bool, space: str, after: int
) -> QuerySet[Embedding, Any]:
    embeddings = Scope(user_id, archive).embeddings(slug, space).filter(id__gt=after)
    return embeddings.order_by("id").values_list(*StoredVector._fields)[:ROWS_PER_READ]


def scopes_for(user_id: str, *, archive: bool = False) -> list[Scope]:
    """What has no user, and the user's own."""
    return [Scope(owner, archive) for owner in dict.fromkeys(("", user_id))]
