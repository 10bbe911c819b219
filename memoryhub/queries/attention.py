"""What waits in the inbox, summed up in one pass. Snoozed cards are left out, as they are there."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from django.db.models import Count, Q
from django.utils import timezone

from memoryhub.access import Actor
from memoryhub.drafts import InboxFilter
from memoryhub.models import Proposal
from memoryhub.queries.inbox import waiting

AGE_BORDERS = (1, 3, 7, 30)


@dataclass(frozen=True)
class Workload:
    by_kind: dict[str, int]
    by_age: list[int]
    """Younger than each of `AGE_BORDERS` (in days), and then the rest."""
    mine: int
    oldest: Proposal | None

    @property
    def total(self) -> int:
        return sum(self.by_kind.values())


def workload_of(actor: Actor) -> Workload:
    now, proposals = timezone.now(), waiting(actor, InboxFilter())
    older = {f"over_{days}": Count("kind", Q(created_at__lte=now - timedelta(days=days))) for days in AGE_BORDERS}
    kinds = list(proposals.values("kind").annotate(all=Count("*"), mine=Count("kind", Q(assignee=actor.name)), **older))
    at_least = [sum(kind[name] for kind in kinds) for name in ("all", *older)]
    return Workload(
        by_kind={kind["kind"]: kind["all"] for kind in kinds},
        by_age=[more - fewer for more, fewer in pairwise([*at_least, 0])],
        mine=sum(kind["mine"] for kind in kinds),
        oldest=proposals.order_by("pk").first(),
    )
