"""The memories in a quadrant or a cell of the map."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any
from uuid import UUID

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import Page, batched, first_page
from memoryhub.memories.listing import load_disputes
from memoryhub.models import Memory
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.reports.map import Cell, Quadrant, disputed_ids, points_of, score_rows
from memoryhub.reports.score_table import ScoreTable
from memoryhub.vocabulary import Tier

READ_AT_ONCE = 200


def is_indexed(region: Quadrant | Cell) -> bool:
    """Whether the database can find the few memories that may lie there."""
    return (region.quadrant if isinstance(region, Cell) else region).is_important


def list_within(
    actor: Actor, region: Quadrant | Cell, *, counted: ScoreTable | None, cursor: UUID | None, limit: int
) -> Page[Memory]:
    """Newest first. The database does not know the scores, so this reads on until the page is full.

    Given a census's scores, it reads only what lay in the region then, and what has been written since.
    """
    memories = access.visible_memories(actor).active()
    if is_indexed(region):
        ours = actor.workspace.memories
        memories = memories.within(ours.filter(weight_level__gt=0), ours.filter(tier=Tier.IDENTITY))
    if counted is None:
        chunks = _newest_first(memories, cursor)
    else:
        placed = batched(counted.ids_within(region, before=cursor), READ_AT_ONCE)
        chunks = chain(
            _newest_first(memories.filter(pk__gt=counted.newest_id), cursor),
            (list(score_rows(memories.filter(pk__in=ids).order_by("-pk"))) for ids in placed),
        )
    points = (one for rows in chunks for one in points_of(rows, disputed_ids(actor, among=[row[0] for row in rows])))
    found = islice((point.id for point in points if region in (point.cell, point.cell.quadrant)), limit + 1)
    page = first_page(memories.filter(pk__in=list(found)).order_by("-pk"), limit)
    load_disputes(page.items)
    return page


def _newest_first(memories: MemoryQuerySet, cursor: UUID | None) -> Iterator[list[Any]]:
    while True:
        rest = memories.filter(pk__lt=cursor) if cursor else memories
        yield (rows := list(score_rows(rest.order_by("-pk"))[:READ_AT_ONCE]))
        if len(rows) < READ_AT_ONCE:
            return
        cursor = rows[-1][0]
