from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Self
from uuid import UUID

from memoryhub.actions.importing.former_words import FormerWords
from memoryhub.formats.importing.records import Remark
from memoryhub.queries.imports import Outcome, Sample

SAMPLE_CHARACTERS = 500


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What is to become of one record. A preview counts it; an import also carries it out."""

    place: str
    outcome: Outcome
    reason: Remark | None = None
    """Why it was skipped or rejected."""

    # The rest is set if it was created or updated.
    sample: Sample | None = None
    """Its `status` is the one that a memory is left with."""
    held: bool = False
    """It waits for review, as a pending memory or as a card that proposes the change."""
    masked: bool = False
    """It is a conversation that held a secret."""

    # As `Imprint` has them. `before` equals `after` if only signals were added, or the change is held.
    key: str = ""
    fingerprint: str = ""
    changed_at: datetime | None = None
    item_id: UUID | None = None
    archive: bool = False
    before: int = 0
    after: int = 0

    @classmethod
    def skipping(cls, place: str, reason: Remark) -> Self:
        return cls(place=place, outcome=Outcome.SKIPPED, reason=reason)

    @classmethod
    def rejecting(cls, place: str, reason: Remark) -> Self:
        return cls(place=place, outcome=Outcome.REJECTED, reason=reason)


class Holder(NamedTuple):
    memory_id: UUID
    is_live: bool


@dataclass
class Decided:
    """What this pass over the files has decided so far.

    A preview has stored none of it. An import goes by it too, rather than by the rows that it wrote, and so agrees.
    """

    former_words: FormerWords
    """As of its beginning."""
    adds_something: bool = False
    keys: set[str] = field(default_factory=set)
    written: set[UUID] = field(default_factory=set)
    holders: dict[str, Holder] = field(default_factory=dict)
    """By the key of their words."""

    def give(self, words: str, memory_id: UUID, *, is_live: bool) -> None:
        self.adds_something = True
        self.written.add(memory_id)
        if is_live or words not in self.holders:
            self.holders[words] = Holder(memory_id, is_live)

    def forget(self) -> None:
        """After a rollback, only the database knows."""
        self.keys, self.written, self.holders = set(), set(), {}
