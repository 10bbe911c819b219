from dataclasses import dataclass, field
from typing import NamedTuple, Self
from uuid import UUID

from memoryhub.actions.importing.histories_outcomes import Planted
from memoryhub.actions.importing.remarks import SIGNS_OF_AGE
from memoryhub.formats.importing.records import Remark
from memoryhub.queries.imports import Outcome


@dataclass(frozen=True, kw_only=True)
class Verdict(Planted):
    """What is to become of one record. A preview counts it; an import also carries it out."""

    fingerprint: str = ""

    @classmethod
    def skipping(cls, place: str, reason: Remark) -> Self:
        return cls(place=place, outcome=Outcome.SKIPPED, reason=reason, older=reason in SIGNS_OF_AGE)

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

    keys: set[str] = field(default_factory=set)
    written: set[UUID] = field(default_factory=set)
    holders: dict[str, Holder] = field(default_factory=dict)
    """By the key of their words."""

    def give(self, words: str, memory_id: UUID, *, is_live: bool) -> None:
        self.written.add(memory_id)
        if is_live or words not in self.holders:
            self.holders[words] = Holder(memory_id, is_live)

    def forget(self) -> None:
        """After a rollback, only the database knows."""
        self.keys, self.written, self.holders = set(), set(), {}
