"""A fact that an agent keeps returning to when it reflects on who it is."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count
from django.utils.translation import gettext as _

from memoryhub.memories.writing import Write
from memoryhub.models import Memory, Proposal, Signal
from memoryhub.proposals import APPROVE, REJECT, Finding
from memoryhub.review.kinds.base import NEAR_MISS, SURE, UNSURE, Effect, Housekeeper, each
from memoryhub.review.survey import NEVER_NOISE, Survey
from memoryhub.schemas import Choice
from memoryhub.vocabulary import ActorKind, ProposalKind, SignalKind, Tier

KEEPS_RETURNING = "keeps_returning"
# An occasion is a named reflection or, without a name, a day.
CONFIDENCE_FROM_OCCASIONS = {8: SURE, 5: UNSURE, 3: NEAR_MISS}


class Promote(Housekeeper):
    kind = ProposalKind.PROMOTE
    risk = 3
    rejecting_vouches = approved_in_bulk = False
    # Approval is final too, or a line that was demoted later would be offered again at once.
    final_actions = (REJECT, APPROVE)

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {APPROVE: _("Add to identity"), REJECT: _("Keep as a fact")}

    def effects(self, proposal: Proposal) -> dict[str, Effect]:
        return {REJECT: Effect.LEAVES_AS_IT_IS, APPROVE: Effect.REVISES}

    def reason(self, proposal: Proposal) -> str:
        return _("%(agent)s keeps returning to this when it reflects.") % {"agent": _agent(proposal)}

    def outcome(self, proposal: Proposal) -> str:
        message = _(
            "It joins the identity of %(agent)s, which is loaded on every turn. Other agents stop recalling it."
        )
        return message % {"agent": _agent(proposal)}

    def has_grounds(self, proposal: Proposal) -> bool:
        return super().has_grounds(proposal) and all(memory.weight_level > 0 for memory in proposal.memories)

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        (memory,) = proposal.memories
        write.revise(memory, tier=Tier.IDENTITY, agent_id=_agent(proposal), position=None)

    def find(self, survey: Survey) -> Iterator[Finding]:
        reflections = Signal.objects.standing().filter(memory__workspace=survey.workspace, kind=SignalKind.REFLECTED)
        often = (
            reflections.values("memory_id")
            .annotate(times=Count("id"))
            .filter(times__gte=min(CONFIDENCE_FROM_OCCASIONS))
        )
        facts = self.eligible(survey.workspace).filter(tier=Tier.FACT, weight_level__gt=0).exclude(kind__in=NEVER_NOISE)
        for memory in each(facts.filter(pk__in=often.values("memory_id"))):
            agent, count = _who_returns_most(memory)
            if confidence := max(
                (level for least, level in CONFIDENCE_FROM_OCCASIONS.items() if count >= least), default=0
            ):
                yield Finding(self.kind, KEEPS_RETURNING, [memory], confidence, {"agent": memory.agent_id or agent})


def _who_returns_most(memory: Memory) -> tuple[str, int]:
    reflections = memory.signals.standing().filter(kind=SignalKind.REFLECTED, actor_kind=ActorKind.AGENT)
    occasions = {(signal.actor_name, signal.source_ref or signal.at.date()) for signal in reflections}
    return next(iter(Counter(agent for agent, _occasion in occasions).most_common(1)), ("", 0))


def _agent(proposal: Proposal) -> str:
    return str(proposal.details.get("agent", ""))
