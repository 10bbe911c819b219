"""What a person wrote, chose or confirmed. Only a person's decision changes that."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memoryhub.core.paging import batched
from memoryhub.models import Memory, ProposalItem, Signal, Version
from memoryhub.models.prepared import prepared
from memoryhub.proposals import kinds_with
from memoryhub.vocabulary import TRUST_SIGNALS, ActorKind, Event, ProposalStatus, Source

# A file is not the word of whoever imports it.
OWN_DOING = (
    Event.MEMORY_CREATED,
    Event.MEMORY_EDITED,
    Event.MEMORY_MERGED,
    Event.MEMORY_RESTORED,
    Event.MEMORY_REWOUND,
    Event.MEMORY_ROLLED_BACK,
    Event.PROPOSAL_DECIDED,
    Event.SOURCE_WITHDRAWN,
)


def is_vouched_for() -> Q:
    """A condition on memories."""
    its = {"memory": OuterRef("pk")}
    after_an_agent = Version.objects.preceding().filter(actor_kind=ActorKind.AGENT)
    versions = Version.objects.filter(
        Q(event__in=OWN_DOING) | Q(Exists(after_an_agent), event=Event.CHANGE_UNDONE),
        actor_kind=ActorKind.MEMBER,
        changeset__undone_at=None,
        **its,
    )
    signals = Signal.objects.standing().filter(kind__in=TRUST_SIGNALS, actor_kind=ActorKind.MEMBER, **its)
    decided = ProposalItem.objects.filter(
        proposal__decisions__changeset__actor_kind=ActorKind.MEMBER,
        proposal__decisions__changeset__undone_at=None,
        **its,
    ).exclude(proposal__kind__in=kinds_with(rejecting_vouches=False), proposal__status=ProposalStatus.REJECTED)
    marked = Q(protected=True) | Q(pinned=True) | Q(backing=Source.CONFIRMED)
    return marked | Q(Exists(versions) | Exists(signals) | Exists(decided))


def vouched_among(memories: Iterable[Memory]) -> set[UUID]:
    return {memory_id for batch in batched(memories) for memory_id in _vouched(ids=[one.pk for one in batch])}


@prepared
def _vouched(*, ids: list[UUID]) -> QuerySet[Memory, UUID]:
    return Memory.objects.filter(is_vouched_for(), pk__in=ids).values_list("pk", flat=True)
