"""How often reviewers agree with each kind of proposal."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, QuerySet

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.models import Decision
from memoryhub.vocabulary import ActorKind, ProposalStatus

# Keeping both sides of a conflict, or renewing what would expire, neither follows the proposal nor calls it wrong.
NEUTRAL_ACTIONS = ("keep_both", "renew")


@dataclass(frozen=True)
class Approval:
    agreed: int = 0
    rejected: int = 0
    neither: int = 0

    @property
    def counted(self) -> int:
        return self.agreed + self.rejected

    @property
    def rate(self) -> float | None:
        return self.agreed / self.counted if self.counted else None


def standing_decisions(actor: Actor) -> QuerySet[Decision]:
    """A card that went stale, or whose decision was undone, has none."""
    return Decision.objects.filter(proposal__in=access.visible_proposals(actor), changeset__undone_at=None)


def approval_by_kind(actor: Actor, *, since: datetime | None = None) -> dict[str, Approval]:
    """From people's standing decisions. Autopilot agrees with whatever it decides, so it is left out."""
    decisions = standing_decisions(actor).exclude(changeset__actor_kind=ActorKind.SYSTEM)
    if since:
        decisions = decisions.filter(created_at__gte=since)
    groups = decisions.values_list("proposal__kind", "proposal__status", "action").annotate(Count("pk")).order_by()
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for kind, status, action, count in groups:
        tallies[kind][_verdict(status, action)] += count
    return {kind: Approval(**tally) for kind, tally in tallies.items()}


def _verdict(status: str, action: str) -> str:
    if status == ProposalStatus.REJECTED:
        return "rejected"
    return "neither" if action in NEUTRAL_ACTIONS else "agreed"
