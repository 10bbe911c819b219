"""Something that an agent could not settle, and did not guess."""

from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.errors import Invalid
from memoryhub.memories.editing import reworded
from memoryhub.memories.screening import screen
from memoryhub.memories.writing import Write
from memoryhub.models import Proposal
from memoryhub.proposals import REJECT
from memoryhub.review.kinds.base import Effect, Handler
from memoryhub.schemas import Choice
from memoryhub.vocabulary import Kind, ProposalKind

ANSWER = "answer"


class Question(Handler):
    kind = ProposalKind.QUESTION
    risk = 5
    rejecting_vouches = approved_in_bulk = False

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {ANSWER: _("Answer"), REJECT: _("Keep it open")}

    def effects(self, proposal: Proposal) -> dict[str, Effect]:
        return {REJECT: Effect.KEEPS}

    def reason(self, proposal: Proposal) -> str:
        return _("%(agent)s could not settle this, and asks rather than guesses.") % {
            "agent": proposal.memories[0].author_name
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
        # The day on which it was asked is not when the answer became true.
        answered = reworded(memory, text, by=write.actor) | {"valid_from": memory.valid_from}
        write.revise(memory, kind=Kind.FACT, question={}, **answered)
