"""Noise, offered for deletion in groups."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils.translation import gettext as _

from memoryhub.actions.cards import Finding
from memoryhub.actions.proposals.base import APPROVE, REJECT, Housekeeper, not_spared
from memoryhub.actions.writing import Write
from memoryhub.detect.noise import noise_rule
from memoryhub.drafts import Choice
from memoryhub.models import Memory, Proposal
from memoryhub.queries.housekeeping import Survey
from memoryhub.vocabulary import ProposalKind, Source, Status

NO_CLAIM = "no_claim"
MOST_PER_CARD = 25


class Prune(Housekeeper):
    kind = ProposalKind.PRUNE
    final_actions = (REJECT, APPROVE)

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {APPROVE: _("Delete"), REJECT: _("Keep")}

    def reason(self, proposal: Proposal) -> str:
        return _("Nothing here to remember: headings, pleasantries or leftovers of a log.")

    def outcome(self, proposal: Proposal) -> str:
        return _("They are deleted. You can restore any of them later.")

    def has_grounds(self, proposal: Proposal) -> bool:
        survey = Survey(proposal.workspace)
        return super().has_grounds(proposal) and all(_rule(survey, memory) for memory in proposal.memories)

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        write.revise_all([(memory, {"status": Status.DELETED}) for memory in not_spared(proposal, choice)])

    def find(self, survey: Survey, memories: Iterator[Memory]) -> Iterator[Finding]:
        groups: defaultdict[tuple[str, str], list[Memory]] = defaultdict(list)
        for memory in memories:
            if survey.is_past_grace(memory) and (rule := _rule(survey, memory)):
                groups[rule, memory.user_id].append(memory)
                if len(groups[rule, memory.user_id]) == MOST_PER_CARD:
                    yield Finding(self.kind, rule, groups.pop((rule, memory.user_id)), confidence=0.9)
        for (rule, _user_id), group in groups.items():
            yield Finding(self.kind, rule, group, confidence=0.9)


def _rule(survey: Survey, memory: Memory) -> str | None:
    if memory.backing != Source.CONFIRMED and noise_rule(memory.text) and not survey.spares(memory):
        return NO_CLAIM
    return None
