"""All that one agent asked to delete, and may not delete by itself."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memoryhub.errors import Invalid
from memoryhub.memories.deleting import Row, trash
from memoryhub.memories.writing import Write
from memoryhub.models import Proposal
from memoryhub.proposals import APPROVE, REJECT
from memoryhub.review.kinds.base import Handler
from memoryhub.schemas import Choice
from memoryhub.vocabulary import ProposalKind


class Removal(Handler):
    kind = ProposalKind.REMOVAL
    described_in_brief = True
    risk = 6
    is_request = sheds_changed_items = True
    approved_in_bulk = False

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {APPROVE: _("Delete"), REJECT: _("Keep")}

    def reason(self, proposal: Proposal) -> str:
        memories, conversations = len(proposal.memories), len(proposal.conversations)
        counts = {
            "agent": proposal.details.get("by", "…"),
            "memories": ngettext("%(count)d memory", "%(count)d memories", memories) % {"count": memories},
            "conversations": ngettext("%(count)d conversation", "%(count)d conversations", conversations)
            % {"count": conversations},
        }
        if memories and conversations:
            return _("%(agent)s wants to delete %(memories)s and %(conversations)s.") % counts
        return _("%(agent)s wants to delete %(what)s.") % (
            counts | {"what": counts["memories" if memories else "conversations"]}
        )

    def outcome(self, proposal: Proposal) -> str:
        return _("They are deleted. You can restore any of them later.")

    def results(self, proposal: Proposal) -> dict[str, str]:
        return super().results(proposal) | {REJECT: _("They stay, and no agent can delete them.")}

    def has_grounds(self, proposal: Proposal) -> bool:
        return True

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        rows: list[Row] = [*proposal.memories, *proposal.conversations]
        if not (going := [row for row in rows if row.id not in choice.spare]):
            raise Invalid(_("Every memory is spared. Keep them all instead."))
        trash(write, going)
