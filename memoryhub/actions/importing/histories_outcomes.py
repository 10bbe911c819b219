from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext_noop

from memoryhub.errors import Refusal
from memoryhub.formats.importing.records import Remark
from memoryhub.models import Conversation, Memory
from memoryhub.models.base import digest_of
from memoryhub.queries.imports import Outcome, Sample
from memoryhub.vocabulary import Status, Tier

SAMPLE_CHARACTERS = 300

KNOWN = Remark(gettext_noop("It is already here."))
REPEAT = Remark(gettext_noop("Another memory already says this."))
CHANGED = Remark(gettext_noop("It has been changed here since, and stays as it is."))
DELETED = Remark(gettext_noop("It was deleted or erased here, and does not come back."))
DAMAGED = gettext_noop("This record cannot be stored. %(fault)s")


@dataclass(frozen=True, kw_only=True)
class Planted:
    """What became of one line of our own export, or would."""

    place: str
    outcome: Outcome
    reason: Remark | None = None
    """Why it was skipped or rejected."""
    older: bool = False
    """It was skipped because the workspace has moved on since: the file is an older snapshot."""

    # The rest is set if it was created or updated.
    sample: Sample | None = None
    """Its `status` is the one that a memory is left with."""
    held: bool = False
    """It waits for review, as a pending memory or as a card that proposes the change."""
    masked: bool = False
    """It is a conversation that held a secret."""

    # As `Imprint` has them. `before` equals `after` if only signals were added, or the change is held.
    key: str = ""
    changed_at: datetime | None = None
    item_id: UUID | None = None
    archive: bool = False
    before: int = 0
    after: int = 0


def skipped(place: str, reason: Remark, *, older: bool = False) -> Planted:
    return Planted(place=place, outcome=Outcome.SKIPPED, reason=reason, older=older)


def rejected(place: str, refusal: Refusal) -> Planted:
    return Planted(place=place, outcome=Outcome.REJECTED, reason=Remark(DAMAGED, {"fault": str(refusal)}))


def planted(
    place: str, row: Memory | Conversation, *, before: int, after: int, text: str, held: bool = False
) -> Planted:
    """The row is as the import leaves it, or would."""
    outcome = Outcome.UPDATED if before else Outcome.CREATED
    shown: dict[str, object] = {"place": place, "outcome": outcome, "user_id": row.user_id, "agent_id": row.agent_id}
    if isinstance(row, Memory):
        shown |= {"tier": row.tier, "kind": row.kind, "status": row.current_status, "observed_at": row.observed_at}
    else:
        shown |= {"tier": Tier.ARCHIVE, "observed_at": row.started_at}
    return Planted(
        place=place,
        outcome=outcome,
        sample=Sample.model_validate(shown | {"text": text[:SAMPLE_CHARACTERS]}),
        held=held or shown.get("status") == Status.PENDING,
        key=digest_of("memoryhub", str(row.id)),
        changed_at=row.updated_at if isinstance(row, Memory) else None,
        item_id=row.id,
        archive=isinstance(row, Conversation),
        before=before,
        after=after,
    )
