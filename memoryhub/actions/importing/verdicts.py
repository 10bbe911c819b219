from dataclasses import dataclass
from typing import Self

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
