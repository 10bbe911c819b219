"""Several memories say the same thing."""

from typing import Any

from django.utils.translation import gettext as _

from memoryhub.conflicts.wording import most_informative
from memoryhub.errors import Invalid
from memoryhub.memories.merging import fold_into
from memoryhub.memories.writing import Write
from memoryhub.models import Memory, Proposal
from memoryhub.proposals import APPROVE, REJECT, Finding
from memoryhub.review.kinds.base import Effect, Handler, not_spared, proposers_reason
from memoryhub.schemas import Choice
from memoryhub.screening.suspicion import is_suspect
from memoryhub.vocabulary import JobKind, ProposalKind


class Merge(Handler):
    kind = ProposalKind.MERGE
    described_in_brief = True
    risk = 2
    found_by = JobKind.JUDGE
    rejecting_vouches = False
    final_actions = (REJECT, APPROVE)

    def warnings(self, finding: Finding) -> dict[str, Any]:
        return {Proposal.SUSPECT: True} if any(is_suspect(one.content()) for one in finding.memories) else {}

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {APPROVE: _("Merge"), REJECT: _("Keep both") if len(proposal.memories) == 2 else _("Keep all")}

    def effects(self, proposal: Proposal) -> dict[str, Effect]:
        return {REJECT: Effect.KEEPS}

    def reason(self, proposal: Proposal) -> str:
        if proposal.is_raised_by_hand:
            return proposers_reason(proposal)
        return _("These %(count)d memories say the same thing.") % {"count": len(proposal.memories)}

    def outcome(self, proposal: Proposal) -> str:
        return _("One text is kept as it is, with the sources of all. The others leave recall.")

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        memories = not_spared(proposal, choice)
        if len(memories) < 2 or choice.keep in choice.spare:
            raise Invalid(_("Choose two or more memories, and which of them to keep."))
        survivor = next((memory for memory in memories if memory.id == choice.keep), None) or best_survivor(memories)
        fold_into(write, survivor, [memory for memory in memories if memory != survivor], choice.text)


def best_survivor(memories: list[Memory]) -> Memory:
    """The most informative text and, among equals, the best supported."""
    ranked = sorted(memories, key=lambda memory: -memory.support_level)
    return ranked[most_informative([memory.text for memory in ranked])]
