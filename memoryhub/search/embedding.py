"""Gives search entries their vectors, in the background. A write never waits for this."""

import random
from collections.abc import Collection, Mapping
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, F, OuterRef
from django.db.models.functions import Length

from memoryhub.core import engines
from memoryhub.core.bulk_insert import columns_of, insert_columns
from memoryhub.core.jobs import enqueue
from memoryhub.core.locks import locked
from memoryhub.core.long_jobs import locked_with_rests
from memoryhub.core.model_status import reporting_failures
from memoryhub.core.paging import batched
from memoryhub.core.queues import Lease, Queue
from memoryhub.errors import Unavailable
from memoryhub.inference.vectors import Embed, Floats
from memoryhub.models import Embedding, Job, Memory, SearchEntry, Turn, Workspace
from memoryhub.search.entries import start_new_epoch
from memoryhub.vocabulary import JobKind, Tier

CHUNK = 128
# After this many failures in a row, the fault is the embedder's and not a text's.
PATIENCE = 3
QUEUE = Queue(JobKind.EMBED, lambda workspace: workspace.search_entries.filter(awaits_embedding=True))


class _Item(NamedTuple):
    item_id: UUID
    user_id: str
    tier: str
    digest: str


def notice_missing_vectors(workspace: Workspace, among: Collection[int] | None = None) -> bool:
    """Queues the entries that have no vector from today's model, and says whether there were any."""
    entries = workspace.search_entries.all() if among is None else SearchEntry.objects.filter(pk__in=among)
    missing = entries.filter(~_has_vector(engines.vector_space()), searchable=True, awaits_embedding=False)
    keys = list(missing.values_list("pk", flat=True))
    for some in batched(keys):
        with locked(workspace):
            SearchEntry.objects.filter(pk__in=some).update(awaits_embedding=True)
            enqueue(JobKind.EMBED, workspace.slug)
    return bool(keys)


def embed_next(workspace: Workspace, job: Job | None = None) -> bool:
    """Works through one batch of the queue, and says whether it could do any work."""
    if not engines.has_embedder():
        return False
    if not (lease := QUEUE.lease(workspace, job, size=CHUNK)):
        # What the judge was waiting for may have been deleted.
        _call_the_judge(workspace)
        return False
    space = engines.vector_space()
    batch = SearchEntry.objects.filter(pk__in=lease.entries.values())
    unembedded = batch.filter(~_has_vector(space)).order_by("id").values_list(*_Item._fields)
    items = {row[0]: _Item(*row) for row in unembedded}
    with reporting_failures(space):
        if (embed := engines.embedder()) is None:
            return False
        passages = _passages(items.values())
        vectors = _embed_what_can_be(embed, passages, lease)
    if vectors and _drop_other_lengths(workspace, space, next(iter(vectors.values()))):
        # Some of the batch were passed over for vectors that are now gone, so it is taken again.
        lease.end()
        return True
    left = [lease.entries[item_id] for item_id in passages.keys() - vectors.keys()]
    with locked(workspace):
        # An item that changed meanwhile has a new entry, which stays in the queue.
        current = batch.order_by("id").values_list("item_id", flat=True)
        batch.exclude(pk__in=left).update(awaits_embedding=False, embedding_failed=False)
        _store(workspace, space, {items[one]: vectors[one] for one in current if one in vectors})
        _call_the_judge(workspace)
        lease.end()
    return True


def _has_vector(space: str) -> Exists:
    return Exists(Embedding.objects.filter(item_id=OuterRef("item_id"), digest=OuterRef("digest"), space=space))


def _call_the_judge(workspace: Workspace) -> None:
    if any(workspace.search_entries.filter(**{flag: True}).exists() for flag in ("awaits_judging", "awaits_rejudging")):
        enqueue(JobKind.JUDGE, workspace.slug)


def _store(workspace: Workspace, space: str, vectors: Mapping[_Item, Floats]) -> None:
    if not vectors:
        return
    columns = columns_of(list(vectors), ("item_id", "user_id", "digest"))
    columns["archive"] = [item.tier == Tier.ARCHIVE for item in vectors]
    columns["vector"] = list(map(_as_stored, vectors.values()))
    Embedding.objects.filter(item_id__in=columns["item_id"]).delete()
    insert_columns(Embedding, columns, workspace_id=workspace.slug, space=space)


def _as_stored(vector: Floats) -> bytes:
    return vector.astype("<f4").tobytes()


def _drop_other_lengths(workspace: Workspace, space: str, vector: Floats) -> bool:
    """A vector of a new length means that another model now answers to the old name. Says whether it does."""
    stored = workspace.embeddings.filter(space=space)
    outdated = stored.alias(length=Length("vector")).exclude(length=len(_as_stored(vector)))
    if not outdated.filter(pk__in=stored.order_by("id").values("id")[:1]).exists():
        return False
    # The oldest goes last, so that a job which is cut short is taken up again.
    keys = list(outdated.order_by("-id").values_list("pk", flat=True))
    for some in batched(keys):
        with locked_with_rests(workspace):
            dropped = Embedding.objects.filter(pk__in=some)
            SearchEntry.objects.filter(item_id__in=dropped.values("item_id")).update(awaits_embedding=F("searchable"))
            dropped.delete()
            if keys[-1] in some:
                start_new_epoch(workspace)
    return True


def _passages(items: Collection[_Item]) -> dict[UUID, str]:
    memories = Memory.objects.filter(pk__in=[item.item_id for item in items if item.tier != Tier.ARCHIVE])
    turns = Turn.objects.filter(pk__in=[item.item_id for item in items if item.tier == Tier.ARCHIVE])
    found = dict(memories.values_list("id", "text")) | {turn.id: turn.passage for turn in turns}
    return {item.item_id: found[item.item_id] for item in items if item.item_id in found}


def _embed_what_can_be(embed: Embed, passages: Mapping[UUID, str], lease: Lease) -> dict[UUID, Floats]:
    """One text that the embedder refuses must not hold up the others. It stays in the queue, to be tried again."""
    try:
        return dict(zip(passages, embed(list(passages.values())), strict=True)) if passages else {}
    except Unavailable:
        vectors, refused = _embed_singly(embed, passages)
        later = lease.workspace.search_entries.filter(id__gt=max(lease.entries.values()), searchable=True)
        # While no other text gets a vector the embedder may be down, and the judge waits for it.
        if vectors or later.filter(awaits_embedding=False).exists():
            with locked(lease.workspace):
                SearchEntry.objects.filter(pk__in=[lease.entries[one] for one in refused]).update(embedding_failed=True)
                _call_the_judge(lease.workspace)
        if not vectors:
            raise
        return vectors


def _embed_singly(embed: Embed, passages: Mapping[UUID, str]) -> tuple[dict[UUID, Floats], list[UUID]]:
    """Also says which were refused."""
    vectors, refused, failures = {}, [], 0
    # In a new order each time, so that a few refused texts at the front cannot block the queue for good.
    for item_id in random.sample(list(passages), len(passages)):
        try:
            vectors[item_id], failures = embed([passages[item_id]])[0], 0
        except Unavailable:
            refused.append(item_id)
            if (failures := failures + 1) == PATIENCE:
                break
    return vectors, refused
