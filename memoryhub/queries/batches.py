"""What may be decided in bulk, and what became of a batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Batch, Changeset, Proposal
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.screening.suspicion import SCREENED_FIELDS, is_suspect
from memoryhub.vocabulary import Kind, ProposalKind, Tier

# The first two have no plain yes. The last makes an identity line of what an agent chose to repeat.
NEVER_APPROVED = (ProposalKind.CONFLICT, ProposalKind.QUESTION, ProposalKind.PROMOTE)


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
    if action == "reject":
        return proposals
    plain = proposals.exclude(kind__in=NEVER_APPROVED).exclude(details__has_key=Proposal.SUSPECT)
    return plain.exclude(pk__in=list(_to_be_read(plain)))


def _to_be_read(proposals: ProposalQuerySet) -> Iterator[UUID]:
    """Held lessons and identity lines, which agents follow, and what is suspect but was held before that was known."""
    fields = ("kind", "tier", *SCREENED_FIELDS)
    held = proposals.filter(kind=ProposalKind.ADMIT)
    for key, details, *values in held.values_list("pk", "details", *(f"items__version__{name}" for name in fields)):
        before = dict(zip(fields, values, strict=True))
        after = before | details.get("changes", {})
        is_followed = any(one["kind"] == Kind.LESSON or one["tier"] == Tier.IDENTITY for one in (before, after))
        if is_followed or is_suspect(after):
            yield key


def get_batch(actor: Actor, batch_id: UUID) -> Batch:
    access.require_reviewer(actor)
    if batch := actor.workspace.batches.filter(pk=batch_id).first():
        return batch
    raise NotFound(_("No such batch."))


def outcome_of(batch: Batch) -> Outcome:
    counts = Changeset.objects.filter(batch_id=batch.id).aggregate(decided=Count("pk"), undone=Count("undone_at"))
    tried = batch.position if batch.state == Batch.State.DECIDING else len(batch.proposal_ids)
    return Outcome(**counts, skipped=max(tried - counts["decided"], 0))
