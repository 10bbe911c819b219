"""Something that an agent could not settle, and did not guess."""

from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.actions.editing import reworded
from memoryhub.actions.proposals.base import REJECT, Handler
from memoryhub.actions.screening import screen
from memoryhub.actions.writing import Write
from memoryhub.drafts import Choice
from memoryhub.errors import Invalid
from memoryhub.models import Proposal
from memoryhub.vocabulary import Kind, ProposalKind

ANSWER = "answer"


class Question(Handler):
    kind = ProposalKind.QUESTION

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {ANSWER: _("Answer"), REJECT: _("Leave it open")}

    def reason(self, proposal: Proposal) -> str:
        return _("%(agent)s could not settle this, and asks rather than guesses.") % {
            "agent": proposal.memories[0].actor_name
        }

    def outcome(self, proposal: Proposal) -> str:
        return _("The question and your answer become one confirmed fact.")

    def results(self, proposal: Proposal) -> dict[str, str]:
        return super().results(proposal) | {REJECT: _("It stays an open question, and leaves the inbox.")}

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        if choice.text is None:
            raise Invalid(_("text: Give the answer."))
        (memory,) = proposal.memories
        # An answer such as "3 April" would mean nothing, and be found by nobody, without its question.
        raw_value = memory.question.get("raw_value", "")
        asked = memory.text.strip() if raw_value in memory.text else f"{memory.text.strip()} ({raw_value})"
        text = f"{asked} → {choice.text.strip()}"[-limits.MEMORY_TEXT :]
        # Neither "What is the password?" nor its answer gives a secret away by itself.
        screen({"text": text}, actor=write.actor, about=[proposal.id], stored=[memory.content(), choice.text])
        write.revise(memory, kind=Kind.FACT, question={}, **reworded(memory, text))
