"""A memory that misled, or that something contradicts."""

from django.utils.translation import gettext as _

from memoryhub.errors import Invalid
from memoryhub.language import normalise
from memoryhub.memories.editing import reworded
from memoryhub.memories.writing import Write
from memoryhub.models import Proposal
from memoryhub.proposals import APPROVE, REJECT
from memoryhub.review.kinds.base import Handler
from memoryhub.schemas import Choice
from memoryhub.vocabulary import Kind, ProposalKind, SignalKind, Status

NARROW = "narrow"


class Challenge(Handler):
    kind = ProposalKind.CHALLENGE
    risk = 7

    def actions(self, proposal: Proposal) -> dict[str, str]:
        narrow = _("Narrow it") if _is_of_a_lesson(proposal) else _("Correct it")
        return {NARROW: narrow, APPROVE: _("Retire it"), REJECT: _("Keep it")}

    def reason(self, proposal: Proposal) -> str:
        if proposal.details.get("held") and not _is_of_a_lesson(proposal):
            message = _("%(name)s doubts this, and a person stands behind it.")
        elif not _is_of_a_lesson(proposal) and proposal.rule == SignalKind.MISLED:
            message = _("%(name)s relied on this, and it misled.")
        elif not _is_of_a_lesson(proposal):
            message = _("%(name)s found something that contradicts this.")
        elif proposal.rule == SignalKind.MISLED:
            message = _("%(name)s followed this lesson, and it misled.")
        else:
            message = _("%(name)s found a counter-example to this lesson.")
        return message % {"name": proposal.details.get("by", "…")}

    def outcome(self, proposal: Proposal) -> str:
        if not _is_of_a_lesson(proposal):
            return _("Corrected, it stays in your words. Retired, it leaves recall.")
        return _("Narrowed, it stays with tighter conditions. Retired, it leaves recall. Its traces stay either way.")

    def results(self, proposal: Proposal) -> dict[str, str]:
        if not _is_of_a_lesson(proposal):
            return {
                NARROW: _("It stays in recall, in the words that you give."),
                APPROVE: _("It is disabled and leaves recall."),
                REJECT: _("The memory stays as it is."),
            }
        return {
            NARROW: _("The lesson stays in recall, with the conditions that you give."),
            APPROVE: _("The lesson is disabled and leaves recall. Its traces stay."),
            REJECT: _("The lesson stays in recall as it is."),
        }

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        (memory,) = proposal.memories
        if choice.action == APPROVE:
            write.revise(memory, status=Status.DISABLED)
            return
        changes, applies_when = reworded(memory, choice.text, by=write.actor), (choice.applies_when or "").strip()
        if applies_when and normalise(applies_when) != normalise(memory.applies_when):
            changes["applies_when"] = applies_when
        elif memory.kind == Kind.LESSON:
            raise Invalid(_("applies_when: Say more narrowly where the lesson applies."))
        elif not changes:
            raise Invalid(_("text: Give the new wording."))
        write.revise(memory, **changes)


def _is_of_a_lesson(proposal: Proposal) -> bool:
    return proposal.items.all()[0].version.kind == Kind.LESSON
