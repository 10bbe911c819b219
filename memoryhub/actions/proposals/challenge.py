"""A lesson that misled, or met a counter-example."""

from django.utils.translation import gettext as _

from memoryhub.actions.editing import reworded
from memoryhub.actions.proposals.base import APPROVE, REJECT, Handler
from memoryhub.actions.writing import Write
from memoryhub.drafts import Choice
from memoryhub.errors import Invalid
from memoryhub.language import normalise
from memoryhub.models import Proposal
from memoryhub.vocabulary import ProposalKind, SignalKind, Status

NARROW = "narrow"


class Challenge(Handler):
    kind = ProposalKind.CHALLENGE

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {NARROW: _("Narrow it"), APPROVE: _("Retire it"), REJECT: _("Keep it")}

    def reason(self, proposal: Proposal) -> str:
        if proposal.rule == SignalKind.MISLED:
            message = _("%(name)s followed this lesson, and it misled.")
        else:
            message = _("%(name)s found a counter-example to this lesson.")
        return message % {"name": proposal.details.get("by", "…")}

    def outcome(self, proposal: Proposal) -> str:
        return _("Narrowed, it stays with tighter conditions. Retired, it leaves recall. Its traces stay either way.")

    def results(self, proposal: Proposal) -> dict[str, str]:
        return {
            NARROW: _("The lesson stays in recall, with the conditions that you give."),
            APPROVE: _("The lesson is disabled and leaves recall. Its traces stay."),
            REJECT: _("The lesson stays in recall as it is."),
        }

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        (lesson,) = proposal.memories
        if choice.action == APPROVE:
            write.revise(lesson, status=Status.DISABLED)
            return
        applies_when = (choice.applies_when or "").strip()
        if not applies_when or normalise(applies_when) == normalise(lesson.applies_when):
            raise Invalid(_("applies_when: Say more narrowly where the lesson applies."))
        write.revise(lesson, applies_when=applies_when, **reworded(lesson, choice.text))
