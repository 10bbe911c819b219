"""A memory whose time is up, or will be."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.actions.cards import Finding
from memoryhub.actions.proposals.base import APPROVE, REJECT, Housekeeper
from memoryhub.actions.writing import Write
from memoryhub.detect.time_bound import find_time_bound
from memoryhub.drafts import Choice
from memoryhub.models import Memory, Proposal
from memoryhub.queries.housekeeping import Survey
from memoryhub.vocabulary import ProposalKind, Status

TIME_BOUND = "time_bound"
# Wording that ends further off than this is not worth a reviewer's time yet.
NOTICE = timedelta(days=45)


class Expire(Housekeeper):
    kind = ProposalKind.EXPIRE

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {APPROVE: _("Let it expire"), REJECT: _("Keep it")}

    def reason(self, proposal: Proposal) -> str:
        message = _("It says “%(phrase)s”, as of %(day)s, but has no expiry.")
        observed_at = proposal.items.all()[0].version.observed_at
        return message % {"phrase": proposal.details.get("phrase", "…"), "day": observed_at.date().isoformat()}

    def outcome(self, proposal: Proposal) -> str:
        ends_at = _ends_at(proposal)
        if ends_at <= timezone.now():
            return _("The memory expires now and leaves recall.")
        return _("The memory leaves recall on %(day)s.") % {"day": ends_at.date().isoformat()}

    def has_grounds(self, proposal: Proposal) -> bool:
        survey = Survey(proposal.workspace)
        return super().has_grounds(proposal) and not any(map(survey.spares, proposal.memories))

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        (memory,) = proposal.memories
        now, ends_at = timezone.now(), _ends_at(proposal)
        write.revise(memory, expires_at=max(ends_at, now), status=Status.EXPIRED if ends_at <= now else memory.status)

    def find(self, survey: Survey, memories: Iterator[Memory]) -> Iterator[Finding]:
        for memory in memories:
            bound = None if memory.expires_at else find_time_bound(memory.text, memory.observed_at)
            if bound is None or survey.spares(memory):
                continue
            if bound.ends_at <= survey.now + (NOTICE if survey.is_past_grace(memory) else timedelta()):
                details = {"phrase": bound.phrase, "ends_at": bound.ends_at.isoformat()}
                yield Finding(self.kind, TIME_BOUND, [memory], confidence=0.8, details=details)


def _ends_at(proposal: Proposal) -> datetime:
    ends_at = proposal.details.get("ends_at")
    return datetime.fromisoformat(ends_at) if ends_at else proposal.created_at
