"""What may be decided in bulk, and what became of a batch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.language.invisibles import invisible_places
from memoryhub.models import Batch, Changeset
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.vocabulary import Kind, ProposalKind, Tier

# The first two have no plain yes. The last makes an identity line of what an agent chose to repeat.
NEVER_APPROVED = (ProposalKind.CONFLICT, ProposalKind.QUESTION, ProposalKind.PROMOTE)
WORDING = ("text", "applies_when", "basis", "source_ref")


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
    return proposals.exclude(kind__in=NEVER_APPROVED).exclude(pk__in=list(_suspects(proposals)))


def _suspects(proposals: ProposalQuerySet) -> Iterator[UUID]:
    """The held writes that must be read to be let in."""
    fields = ("kind", "tier", *WORDING)
    held = proposals.filter(kind=ProposalKind.ADMIT)
    for key, details, *values in held.values_list("pk", "details", *(f"items__version__{name}" for name in fields)):
        if _may_be_poison(dict(zip(fields, values, strict=True))) or _may_be_poison(details.get("changes", {})):
            yield key


def _may_be_poison(content: Mapping[str, Any]) -> bool:
    """Poison is planted in what agents follow, and in what people cannot see."""
    is_followed = content.get("kind") == Kind.LESSON or content.get("tier") == Tier.IDENTITY
    return is_followed or any(invisible_places(content.get(name, "")) for name in WORDING)


def get_batch(actor: Actor, batch_id: UUID) -> Batch:
    access.require_reviewer(actor)
    if batch := actor.workspace.batches.filter(pk=batch_id).first():
        return batch
    raise NotFound(_("No such batch."))


def outcome_of(batch: Batch) -> Outcome:
    counts = Changeset.objects.filter(batch_id=batch.id).aggregate(decided=Count("pk"), undone=Count("undone_at"))
    tried = batch.position if batch.state == Batch.State.DECIDING else len(batch.proposal_ids)
    return Outcome(**counts, skipped=max(tried - counts["decided"], 0))
