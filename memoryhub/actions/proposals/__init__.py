"""The proposal kinds. A new kind is one module here and one line in `HANDLERS`."""

from memoryhub.actions.cards import retire_cards
from memoryhub.actions.proposals.admit import Admit
from memoryhub.actions.proposals.base import Handler
from memoryhub.actions.proposals.challenge import Challenge
from memoryhub.actions.proposals.conflict import Conflict
from memoryhub.actions.proposals.demote import Demote
from memoryhub.actions.proposals.expire import Expire
from memoryhub.actions.proposals.merge import Merge
from memoryhub.actions.proposals.promote import Promote
from memoryhub.actions.proposals.prune import Prune
from memoryhub.actions.proposals.question import Question
from memoryhub.actions.proposals.retention import Retention
from memoryhub.models import Proposal, Workspace
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.vocabulary import ProposalKind

HANDLERS: dict[ProposalKind, Handler] = {
    handler.kind: handler
    for handler in (
        Admit(),
        Merge(),
        Conflict(),
        Challenge(),
        Question(),
        # Housekeepers look in this order, and a memory goes to the first that wants it.
        Promote(),
        Expire(),
        Prune(),
        Demote(),
        Retention(),
    )
}


def handler_for(proposal: Proposal) -> Handler:
    return HANDLERS[ProposalKind(proposal.kind)]


def retire_groundless(workspace: Workspace, proposals: ProposalQuerySet) -> None:
    """The caller holds the workspace's lock."""
    cards = proposals.select_related("workspace").with_items()
    retire_cards(workspace, [card for card in cards if not handler_for(card).stands(card)])
