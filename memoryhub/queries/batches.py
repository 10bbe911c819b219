"""What may be decided in bulk, and what became of a batch."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Batch, Changeset, Proposal
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.vocabulary import Kind, ProposalKind, Tier

# These have no plain yes.
NEVER_APPROVED = (ProposalKind.CONFLICT, ProposalKind.QUESTION)


@dataclass(frozen=True)
class Outcome:
    decided: int
    undone: int
    skipped: int
    """They were out of date, decided by someone else, or not to be approved in bulk."""

    @property
    def standing(self) -> int:
        return self.decided - self.undone


def open_to_bulk(proposals: ProposalQuerySet, action: str) -> ProposalQuerySet:
    """Lessons and identity lines get followed, so they are where poison is planted. Each must be read to be let in."""
    if action == "reject":
        return proposals
    is_followed = Q(items__version__kind=Kind.LESSON) | Q(items__version__tier=Tier.IDENTITY)
    would_be = Q(details__changes__kind=Kind.LESSON) | Q(details__changes__tier=Tier.IDENTITY)
    suspect = Proposal.objects.filter(is_followed | would_be, kind=ProposalKind.ADMIT, pk=OuterRef("pk"))
    return proposals.exclude(kind__in=NEVER_APPROVED).filter(~Exists(suspect))


def get_batch(actor: Actor, batch_id: UUID) -> Batch:
    access.require_reviewer(actor)
    if batch := actor.workspace.batches.filter(pk=batch_id).first():
        return batch
    raise NotFound(_("No such batch."))


def outcome_of(batch: Batch) -> Outcome:
    counts = Changeset.objects.filter(batch_id=batch.id).aggregate(decided=Count("pk"), undone=Count("undone_at"))
    tried = batch.position if batch.state == Batch.State.DECIDING else len(batch.proposal_ids)
    return Outcome(**counts, skipped=max(tried - counts["decided"], 0))
