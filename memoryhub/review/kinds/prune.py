"""Noise, offered for deletion in groups."""

import heapq
from collections.abc import Iterator

from django.utils.translation import gettext as _

from memoryhub.language.noise import noise_rule
from memoryhub.memories.writing import Write
from memoryhub.models import Memory, Proposal
from memoryhub.proposals import APPROVE, REJECT, Finding
from memoryhub.review.kinds.base import Housekeeper, each, not_spared, survey_for
from memoryhub.review.survey import PruneRule, Survey, prefiltered, surely_trusted
from memoryhub.schemas import Choice
from memoryhub.scoring import trust
from memoryhub.vocabulary import ProposalKind, Status


class Prune(Housekeeper):
    kind = ProposalKind.PRUNE
    described_in_brief = True
    is_clean_up = True
    final_actions = (REJECT, APPROVE)
    unsure_rules = (PruneRule.LOW_TRUST,)

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {APPROVE: _("Delete"), REJECT: _("Keep")}

    def reason(self, proposal: Proposal) -> str:
        reasons = {
            PruneRule.NO_CLAIM: _("Nothing here to remember: headings, pleasantries or leftovers of a log."),
            PruneRule.LOW_TRUST: _("Little supports these, nobody has said that they matter, and they are not in use."),
            PruneRule.OVER_BUDGET: _(
                "The workspace is over its budget, and these are its least trusted, unused notes."
            ),
        }
        return reasons[PruneRule(proposal.rule)]

    def outcome(self, proposal: Proposal) -> str:
        return _("They are deleted. You can restore any of them later.")

    def has_grounds(self, proposal: Proposal) -> bool:
        survey = survey_for(proposal)
        if proposal.rule == PruneRule.OVER_BUDGET:
            is_tight = survey.excess(counting_open_cards=False) > 0
            holds = is_tight and all(map(survey.prunes_for_room, proposal.memories))
        else:
            holds = all(map(survey.prune_rule, proposal.memories))
        return holds and super().has_grounds(proposal)

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        write.revise_all([(memory, {"status": Status.DELETED}) for memory in not_spared(proposal, choice)])

    def find(self, survey: Survey) -> Iterator[Finding]:
        return self.grouped(survey, self._flagged(survey))

    def _flagged(self, survey: Survey) -> Iterator[tuple[str, Memory]]:
        memories = self.eligible(survey.workspace).filter(created_at__lte=survey.now - survey.grace)
        excess = survey.excess()
        doubted = ~surely_trusted(survey.policy.prune_below_trust, survey.now)
        for memory in prefiltered(survey.workspace, memories, wording=noise_rule, or_else=doubted):
            if rule := survey.prune_rule(memory):
                excess -= 1
                yield rule, memory
        if excess > 0:
            weak = each(memories.exclude(surely_trusted(trust.HIGH, survey.now)))
            doubtful = (one for one in weak if survey.prunes_for_room(one) and not survey.prune_rule(one))
            yield from ((PruneRule.OVER_BUDGET, one) for one in heapq.nsmallest(excess, doubtful, key=survey.trust_in))
