"""One step down: from identity to fact, or from default recall to search only."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from django.utils.translation import gettext as _

from memoryhub.core.access import Author
from memoryhub.memories.identity import Identity, in_order
from memoryhub.memories.writing import Write
from memoryhub.models import Memory, Proposal, Signal
from memoryhub.proposals import APPROVE, REJECT, Finding
from memoryhub.review.kinds.base import Housekeeper, each, not_spared, survey_for
from memoryhub.review.survey import Survey
from memoryhub.schemas import Choice
from memoryhub.scoring import trust
from memoryhub.vocabulary import ActorKind, ProposalKind, SignalKind, Source, Status, Tier

OVER_BUDGET = "over_budget"
NO_ROOM = "no_room"
CONTRADICTED = "contradicted"
# The share of its source's trust below which contradiction has worn an identity line down.
WORN_DOWN = 0.65
FORMER_IDENTITY = Author(kind=ActorKind.SYSTEM, name="former identity")


class Demote(Housekeeper):
    kind = ProposalKind.DEMOTE
    described_in_brief = True
    is_clean_up = True
    final_actions = (REJECT, APPROVE)
    unsure_rules = (CONTRADICTED,)

    def actions(self, proposal: Proposal) -> dict[str, str]:
        demote = _("Set aside") if proposal.rule == OVER_BUDGET else _("Take out of the identity")
        return {APPROVE: demote, REJECT: _("Keep")}

    def reason(self, proposal: Proposal) -> str:
        reasons = {
            OVER_BUDGET: _("The workspace is over its budget. These are true, but unimportant and not in use."),
            NO_ROOM: _("The identity is over its budget, so these last lines are not being loaded."),
            CONTRADICTED: _("This no longer fits: the evidence has turned against it."),
        }
        return reasons[proposal.rule]

    def outcome(self, proposal: Proposal) -> str:
        if proposal.rule == OVER_BUDGET:
            return _("They leave default recall, and can still be searched.")
        return _("They leave the identity, and are recalled as ordinary facts.")

    def has_grounds(self, proposal: Proposal) -> bool:
        survey = survey_for(proposal)
        if proposal.rule == OVER_BUDGET:
            is_tight = survey.excess(counting_open_cards=False) > 0
            holds = is_tight and all(map(survey.demotes_for_room, proposal.memories))
        else:
            holds = set(proposal.memories) <= _misfits(survey).keys()
        return holds and super().has_grounds(proposal)

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        memories = not_spared(proposal, choice)
        if proposal.rule == OVER_BUDGET:
            write.revise_all([(memory, {"status": Status.DEMOTED}) for memory in memories])
            return
        write.revise_all([(line, {"tier": Tier.FACT, "position": None}) for line in memories])
        # What once defined the agent is history. Without this it would be the next thing to be pruned.
        write.signal(
            [Signal.about(line, SignalKind.MATTERS, Source.INFERRED, **FORMER_IDENTITY.stamp()) for line in memories]
        )

    def find(self, survey: Survey) -> Iterator[Finding]:
        misfits = _misfits(survey)
        lines = self.eligible(survey.workspace).filter(pk__in=[line.pk for line in misfits]).order_by("id")
        return self.grouped(survey, chain(((misfits[line], line) for line in lines), self._least_used(survey)))

    def _least_used(self, survey: Survey) -> Iterator[tuple[str, Memory]]:
        if excess := survey.excess():
            memories = self.eligible(survey.workspace).filter(created_at__lte=survey.now - survey.grace)
            idle = filter(survey.demotes_for_room, each(memories))
            for memory in heapq.nsmallest(excess, idle, key=lambda one: survey.last_used(one) or one.supported_at):
                yield OVER_BUDGET, memory


def _misfits(survey: Survey) -> dict[Memory, str]:
    """The identity lines that no longer fit, each with its rule. Never one that a person protected."""
    lines = list(Memory.objects.active().filter(workspace=survey.workspace, tier=Tier.IDENTITY))
    by_owner = defaultdict(list)
    for line in lines:
        by_owner[line.agent_id, line.user_id].append(line)
    misfits: dict[Memory, str] = {}
    for (agent_id, user_id), own in by_owner.items():
        owners = {(agent, user) for agent in ("", agent_id) for user in ("", user_id)}
        together = in_order(line for owner in owners for line in by_owner.get(owner, ()))
        loaded = Identity(agent_id, together, survey.policy.identity_tokens).within_budget
        misfits |= {line: NO_ROOM for line in own if line not in loaded}
    for line in lines:
        if line.support_level < WORN_DOWN * trust.CREDIT[Source(line.source)].start:
            misfits[line] = CONTRADICTED
    return {line: rule for line, rule in misfits.items() if not line.protected}
