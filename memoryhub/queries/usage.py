from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Count, Max, Q, Sum
from django.utils import timezone

from memoryhub.models import Memory, RecallTally
from memoryhub.vocabulary import SignalKind

RECALLS_KEPT = timedelta(days=180)
RECENT = timedelta(days=30)


@dataclass(frozen=True)
class Usage:
    recalled: int
    """Within `RECALLS_KEPT`."""
    last_recalled_at: datetime | None
    helped: int
    misled: int


def usage_of(memory: Memory) -> Usage:
    recalls = memory.recall_tallies.aggregate(recalled=Sum("count", default=0), last_recalled_at=Max("last_at"))
    outcomes = memory.signals.standing().aggregate(
        helped=Count("id", filter=Q(kind=SignalKind.HELPED)), misled=Count("id", filter=Q(kind=SignalKind.MISLED))
    )
    return Usage(**recalls, **outcomes)


def recent_recalls(memory_ids: Iterable[UUID]) -> dict[UUID, int]:
    tallies = RecallTally.objects.filter(memory__in=list(memory_ids), last_at__gte=timezone.now() - RECENT)
    return dict(tallies.values_list("memory_id").annotate(times=Sum("count")))
