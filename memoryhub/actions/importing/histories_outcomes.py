from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memoryhub.formats.importing.records import Remark
from memoryhub.queries.imports import Outcome, Sample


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

    # As `Imprint` has them. `before` equals `after` if only signals were added, or the change is held.
    key: str = ""
    changed_at: datetime | None = None
    item_id: UUID | None = None
    archive: bool = False
    before: int = 0
    after: int = 0
