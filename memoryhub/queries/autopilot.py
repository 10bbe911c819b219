"""What autopilot may take, and how the team has decided such proposals."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from memoryhub.models import Comment, Decision, Proposal, ProposalItem, Workspace
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.queries.housekeeping import LAPSING
from memoryhub.vocabulary import ActorKind, ProposalKind, ProposalStatus, Source, Tier

REMOVALS = (ProposalKind.PRUNE, ProposalKind.DEMOTE, ProposalKind.EXPIRE)


class Record(NamedTuple):
    """Of the proposals at or above one confidence."""

    agreed: int
    decided: int
    waiting: int


def open_to_autopilot(workspace: Workspace, kind: ProposalKind) -> ProposalQuerySet:
    """Whatever their confidence. A card that a person has touched, if only by undoing it, is theirs."""
    disputed = ProposalItem.objects.in_dispute().filter(memory=OuterRef("memory"))
    guarded = ProposalItem.objects.filter(
        Q(memory__protected=True)
        | Q(memory__tier=Tier.IDENTITY)
        | Q(memory__backing=Source.CONFIRMED)
        | Exists(disputed)
        | Exists(_spoken_for(kind).filter(memory=OuterRef("memory")))
    )
    untouched = [~Exists(rows.filter(proposal=OuterRef("pk"))) for rows in (guarded, Decision.objects, Comment.objects)]
    cards = Proposal.objects.open().filter(*untouched, workspace=workspace, kind=kind, assignee="", snoozed_until=None)
    return cards.exclude(rule=LAPSING).exclude(details__has_key=Proposal.SUSPECT)


def _spoken_for(kind: ProposalKind) -> QuerySet[ProposalItem]:
    """What a person did with a memory outlasts the card, which any change replaces with a fresh one."""
    undone = Decision.objects.filter(proposal=OuterRef("proposal"), changeset__undone_at__isnull=False)
    discussed = Q(Exists(Comment.objects.filter(proposal=OuterRef("proposal"))), proposal__status=ProposalStatus.STALE)
    # If such a memory is on a card again, it was spared or brought back.
    removed = Q(proposal__kind__in=REMOVALS, proposal__status=ProposalStatus.APPLIED)
    return ProposalItem.objects.filter((Q(proposal__kind=kind) & (Exists(undone) | discussed)) | removed)


def track_record(workspace: Workspace, kind: ProposalKind, bars: Sequence[float]) -> dict[float, Record]:
    """From people's standing decisions. Autopilot's own would only flatter it."""
    decisions = Decision.objects.filter(
        proposal__workspace=workspace,
        proposal__kind=kind,
        changeset__undone_at=None,
        changeset__actor_kind=ActorKind.MEMBER,
    ).exclude(proposal__rule=LAPSING)
    decided = list(decisions.values_list("proposal__confidence", "action").annotate(Count("pk")))
    waiting = list(open_to_autopilot(workspace, kind).values_list("confidence").annotate(Count("pk")))
    return {
        bar: Record(
            agreed=sum(count for confidence, action, count in decided if confidence >= bar and action == "approve"),
            decided=sum(count for confidence, _action, count in decided if confidence >= bar),
            waiting=sum(count for confidence, count in waiting if confidence >= bar),
        )
        for bar in bars
    }
