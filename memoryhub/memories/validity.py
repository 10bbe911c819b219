"""When a claim held in the world, apart from when it was recorded."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, time
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.errors import Invalid
from memoryhub.language.dates import past_period_in
from memoryhub.memories.twins import live_with_keys
from memoryhub.models import Memory
from memoryhub.schemas import RecallQuery
from memoryhub.vocabulary import LIVE_STATUSES, Status

# Of changes to one fact, as far as recall follows them.
LONGEST_CHAIN = 10


def superseded_by(winner: Memory, loser: Memory, *, was_wrong: bool = False) -> dict[str, Any]:
    """The loser's changes. It held until the winner began to, and so never if that was earlier."""
    # A fast clock must not keep the loser in recall.
    changed_at = winner.valid_from or min(winner.observed_at, timezone.now())
    ends = loser.holds_from if was_wrong else max(changed_at, min(loser.holds_from, timezone.now()))
    return {"status": Status.SUPERSEDED, "successor_id": winner.id, "valid_until": min(ends, loser.valid_until or ends)}


def own_end(memory: Memory) -> datetime | None:
    """Its `valid_until`, unless being superseded set that. Then it is the one that it had before."""
    if memory.valid_until is None:
        return None
    was_superseded = False
    for status, end in memory.versions.order_by("-number").values_list("status", "valid_until"):
        if status in LIVE_STATUSES:
            return end if was_superseded else memory.valid_until
        was_superseded |= status == Status.SUPERSEDED
    return None if was_superseded else memory.valid_until


def kept_start(memory: Memory) -> dict[str, Any]:
    """For new words. They are dated anew, unless the period has an end or begins where another memory's ends."""
    if memory.valid_from or memory.known_start is None:
        return {}
    replaced = Memory.objects.filter(successor_id=memory.id).values_list("status", flat=True)
    return {"valid_from": memory.known_start} if memory.valid_until or Status.SUPERSEDED in replaced else {}


def following(announcement: Memory, *, was_due: datetime) -> list[tuple[Memory, dict[str, Any]]]:
    """The changes to the facts that it was to end, if it has been called off or given another date."""
    stands = announcement.is_searchable or announcement.status == Status.MERGED
    if stands and announcement.valid_from == was_due:
        return []
    revisions = []
    for old in Memory.objects.filter(successor_id=announcement.id, valid_until=was_due):
        if old.status != Status.SUPERSEDED:
            continue
        old.valid_until = own_end(old)
        if stands:
            revisions.append((old, superseded_by(announcement, old)))
        elif not live_with_keys(old.workspace, [old.repeat_key]):
            revisions.append((old, {"status": Status.ACTIVE, "successor_id": None, "valid_until": old.valid_until}))
    return revisions


def successors_of(memories: Iterable[Memory]) -> dict[UUID, set[UUID]]:
    """For each superseded one, those that took its place in turn. It takes a query for each step."""
    found: defaultdict[UUID, set[UUID]] = defaultdict(set)
    steps = {one.id: one.successor_id for one in memories if one.status == Status.SUPERSEDED and one.successor_id}
    for _step in range(LONGEST_CHAIN):
        if not steps:
            break
        for first, successor in steps.items():
            found[first].add(successor)
        onward = dict(Memory.objects.filter(pk__in=steps.values()).values_list("id", "successor_id"))
        steps = {first: then for first, last in steps.items() if (then := onward.get(last))}
    return found


def check_period(content: Mapping[str, Any]) -> None:
    if content["valid_from"] and content["valid_until"] and content["valid_until"] <= content["valid_from"]:
        raise Invalid(_("valid_until: Must be later than valid_from."))


@dataclass(frozen=True)
class Period:
    """The time that a recall asks about. It admits what held then."""

    start: datetime
    end: datetime | None = None
    """None for the present."""
    today: datetime | None = None
    """Set for a date that was read from the query. It may be no date at all, so what is current is admitted too."""
    is_asked_about: bool = False
    """What held then comes before what has replaced it."""

    def admits(self, memory: Memory, *, with_demoted: bool = False) -> bool:
        if not memory.is_searchable or (memory.status == Status.DEMOTED and not with_demoted):
            return False
        if self.today and not memory.has_ended(self.today):
            return True
        began_later = self.end and memory.known_start and memory.known_start > self.end
        return not (began_later or memory.has_ended(self.start))

    def comes_second(self, memory: Memory, *, is_successor: bool) -> bool:
        """The day on which a fact was learned does not show by itself that it took over only afterwards."""
        if not (self.today and self.end):
            return False
        if self.is_asked_about:
            return memory.holds_from > self.end and (is_successor or memory.valid_from is not None)
        return memory.has_ended(self.today)


def period_of(query: RecallQuery) -> Period:
    now = query.as_of or timezone.now()
    if query.valid_at:
        return Period(query.valid_at, query.valid_at)
    if not (named := past_period_in(query.query, today=now.date())):
        return Period(now)
    start, end = datetime.combine(named.first, time.min, UTC), datetime.combine(named.last, time.max, UTC)
    # A task that mentions a date needs today's facts first, and "in May" may mean the coming one.
    return Period(start, end, now, is_asked_about=named.has_year and any(mark in query.query for mark in "?？"))
