from abc import ABC, abstractmethod
from typing import ClassVar

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memoryhub.actions.writing import Write
from memoryhub.drafts import Choice
from memoryhub.errors import Invalid
from memoryhub.models import Memory, Proposal, ProposalItem
from memoryhub.vocabulary import ProposalKind, Status

APPROVE = "approve"
REJECT = "reject"


class Handler(ABC):
    """What one kind of proposal says, offers and does."""

    kind: ClassVar[ProposalKind]
    final_actions: ClassVar[tuple[str, ...]] = (REJECT,)
    """After one of these, the same finding does not return while the memories say the same."""

    def actions(self, proposal: Proposal) -> dict[str, str]:
        """Each action with its label. This one list both draws the buttons and authorises them."""
        return {APPROVE: _("Approve"), REJECT: _("Reject")}

    @abstractmethod
    def reason(self, proposal: Proposal) -> str:
        """Why it was raised, in words that a reviewer can check."""

    @abstractmethod
    def outcome(self, proposal: Proposal) -> str:
        """What agreeing to it will change."""

    def results(self, proposal: Proposal) -> dict[str, str]:
        """What each action will change."""
        rejected = _("Nothing changes, and this is not proposed again.")
        return dict.fromkeys(self.actions(proposal), self.outcome(proposal)) | {REJECT: rejected}

    def stands(self, proposal: Proposal) -> bool:
        unchanged = all(item.version.number == item.memory.version for item in proposal.items.all())
        return (
            unchanged and proposal.workspace.policy.shows(self.kind, proposal.confidence) and self.has_grounds(proposal)
        )

    def has_grounds(self, proposal: Proposal) -> bool:
        """Time and signals can take the grounds away without making a version."""
        return all(memory.current_status == Status.ACTIVE for memory in proposal.memories)

    @abstractmethod
    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        """Carries out any action but `reject`."""

    def reject(self, write: Write, proposal: Proposal) -> None:  # noqa: B027
        """For most kinds, rejecting changes no memory."""

    def settled_items(self) -> QuerySet[ProposalItem]:
        return ProposalItem.objects.unchanged().filter(
            proposal__kind=self.kind,
            proposal__decisions__action__in=self.final_actions,
            proposal__decisions__changeset__undone_at=None,
        )


def not_spared(proposal: Proposal, choice: Choice) -> list[Memory]:
    memories = [memory for memory in proposal.memories if memory.id not in choice.spare]
    if not memories:
        raise Invalid(_("Every memory is spared. Reject the proposal instead."))
    return memories
