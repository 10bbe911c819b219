"""What one index covers, and how its rows are read into it."""

from dataclasses import dataclass, fields

import numpy as np
from django.db.models import Q, QuerySet

from memoryhub.core.engines import vector_space
from memoryhub.language import terms
from memoryhub.models import Embedding, SearchEntry, Workspace
from memoryhub.models.memories import Content
from memoryhub.search.index import Entry, Index
from memoryhub.vocabulary import Tier

VECTORS_PER_READ = 2_000
ENTRY_COLUMNS = [column.name for column in fields(Entry)]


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

    def entries(self, workspace: Workspace) -> QuerySet[SearchEntry]:
        entries = SearchEntry.objects.filter(self._of_user, workspace=workspace)
        return entries.filter(tier=Tier.ARCHIVE) if self.archive else entries.exclude(tier=Tier.ARCHIVE)

    def embeddings(self, workspace: Workspace) -> QuerySet[Embedding]:
        return Embedding.objects.filter(self._of_user, workspace=workspace, archive=self.archive, space=vector_space())

    @property
    def _of_user(self) -> Q:
        return ~Q(user_id="") if self.user_id is None else Q(user_id=self.user_id)


def put_entries(index: Index, entries: QuerySet[SearchEntry]) -> int:
    """Returns the last id, or 0 if there were none."""
    entry = None
    for values in entries.order_by("id").values_list(*ENTRY_COLUMNS):
        index.put(entry := Entry(*values))
    return entry.id if entry else 0


def put_vectors(index: Index, embeddings: QuerySet[Embedding]) -> int:
    """Returns the last id, or 0 if there were none. It reads a little at a time, since vectors are bulky."""
    last_id = 0
    rows = embeddings.order_by("id").values_list("id", "item_id", "digest", "vector")
    while True:
        chunk = list(rows.filter(id__gt=last_id)[:VECTORS_PER_READ])
        for last_id, item_id, digest, vector in chunk:  # noqa: B007
            index.put_vector(item_id, digest, np.frombuffer(vector, "<f4"))
        if len(chunk) < VECTORS_PER_READ:
            return last_id


def scopes_for(user_id: str, *, archive: bool = False) -> list[Scope]:
    """What has no user, and the user's own."""
    return [Scope(owner, archive) for owner in dict.fromkeys(("", user_id))]
