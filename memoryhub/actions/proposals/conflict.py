"""Memories that cannot all be true. The newer is not always right, so nothing is chosen in advance."""

from django.utils.translation import gettext as _

from memoryhub.actions.editing import reworded
from memoryhub.actions.merging import inherited_importance
from memoryhub.actions.proposals.base import REJECT, Handler
from memoryhub.actions.writing import Revision, Write
from memoryhub.detect.verdicts import Rule
from memoryhub.drafts import Choice
from memoryhub.errors import Invalid
from memoryhub.models import Proposal
from memoryhub.vocabulary import ProposalKind, Status

KEEP = "keep"
KEEP_BOTH = "keep_both"


class Conflict(Handler):
    kind = ProposalKind.CONFLICT
    final_actions = (REJECT, KEEP_BOTH)

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {KEEP: _("Keep this one"), KEEP_BOTH: _("Keep both"), REJECT: _("Not a conflict")}

    def reason(self, proposal: Proposal) -> str:
        reasons: dict[str, str] = {
            Rule.NUMBER: _("They give different numbers for the same thing."),
            Rule.DATE: _("They give different dates or times for the same thing."),
            Rule.NEGATION: _("One denies what the other says."),
            Rule.OPPOSITE: _("They say opposite things about the same subject."),
            Rule.INCOMPATIBLE: _("A model reads them as claims that cannot both be true."),
            Rule.CHANGED: _("One says that what the other describes has changed."),
        }
        reason = reasons.get(proposal.rule, _("They give different values for the same thing."))
        first, second = proposal.details.get("differences", ("", ""))
        if first and second:
            return _("%(reason)s “%(first)s” against “%(second)s”.") % {
                "reason": reason,
                "first": first,
                "second": second,
            }
        return reason

    def outcome(self, proposal: Proposal) -> str:
        outcome = _("The one that you keep stays. Those that contradict it are superseded and leave recall.")
        if len({(memory.user_id, memory.agent_id, memory.run_id) for memory in proposal.memories}) == 1:
            return outcome
        caution = _("Their scopes differ: a shared one would leave everyone's recall. For an exception, keep both.")
        return f"{outcome} {caution}"

    def results(self, proposal: Proposal) -> dict[str, str]:
        return super().results(proposal) | {
            KEEP_BOTH: _("Each stays in recall, no longer disputed, with any context that you give it."),
            REJECT: _("Each stays in recall as it is, no longer disputed."),
        }

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        if choice.action == KEEP:
            _keep_one(write, proposal, choice)
        else:
            write.revise_all(_keep_all(proposal, choice))


def _keep_one(write: Write, proposal: Proposal, choice: Choice) -> None:
    if choice.keep is None:
        raise Invalid(_("keep: Say which memory to keep."))
    winner = next(item for item in proposal.items.all() if item.memory_id == choice.keep)
    # A card can chain memories that do not contradict the winner; those stay.
    losers = [memory for memory in proposal.memories if str(memory.id) in winner.peers]
    revisions: list[Revision] = [
        (loser, {"status": Status.SUPERSEDED, "successor_id": choice.keep}) for loser in losers
    ]
    if changes := reworded(winner.memory, choice.text):
        revisions.append((winner.memory, changes))
    write.revise_all(revisions)
    write.signal([signal for loser in losers for signal in inherited_importance(loser, winner.memory)])


def _keep_all(proposal: Proposal, choice: Choice) -> list[Revision]:
    return [
        (memory, {"applies_when": choice.contexts[memory.id]})
        for memory in proposal.memories
        if choice.contexts.get(memory.id, memory.applies_when) != memory.applies_when
    ]
