"""Gives a file's ids their place in one workspace. An id is kept unless the installation already uses it elsewhere."""

from collections.abc import Callable, Collection, Iterable
from uuid import UUID

from memoryhub.models import Changeset, Conversation, Memory, Workspace
from memoryhub.models.base import digest_of
from memoryhub.queries.paging import batched

# The rest of an id is its time and counter, by which lists are ordered.
RANDOM_BYTES = 4


def local_ids(
    model: type[Memory | Conversation | Changeset],
    ids: Iterable[UUID],
    workspace: Workspace,
    undone: Callable[[Collection[UUID]], Collection[UUID]] = lambda _ids: (),
) -> dict[UUID, UUID]:
    """The same for every snapshot. What an undone import left in the trash gives up its place."""
    found: dict[UUID, UUID] = {}
    for batch in batched(set(ids), 500):
        trying = {one: one for one in batch}
        while trying:
            spares = {one: _spare(one, workspace) for one in trying.values()}
            rows = model._default_manager.filter(pk__in=[*spares, *spares.values()])
            owners = dict(rows.values_list("pk", "workspace_id"))
            ours = {one for one, owner in owners.items() if owner == workspace.pk}
            usable = ours.difference(undone(ours))
            # An id can fall free after its spare was taken, when another workspace is restored.
            usable.update(one for one, spare in spares.items() if one not in owners and spare not in ours)
            found |= {given: one for given, one in trying.items() if one in usable}
            trying = {given: spares[one] for given, one in trying.items() if one not in usable}
    return found


def share_an_origin(one: UUID, other: UUID) -> bool:
    return one.bytes[:-RANDOM_BYTES] == other.bytes[:-RANDOM_BYTES]


def _spare(taken: UUID, workspace: Workspace) -> UUID:
    digest = bytes.fromhex(digest_of(workspace.slug, taken.hex))
    return UUID(bytes=taken.bytes[:-RANDOM_BYTES] + digest[:RANDOM_BYTES])
