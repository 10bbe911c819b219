"""The proposal kinds. A new kind is one module here, one line in `HANDLERS`, and its category and label."""

from memoryhub.models import Proposal
from memoryhub.proposals import KINDS
from memoryhub.review.kinds.admit import Admit
from memoryhub.review.kinds.base import Handler
from memoryhub.review.kinds.challenge import Challenge
from memoryhub.review.kinds.conflict import Conflict
from memoryhub.review.kinds.demote import Demote
from memoryhub.review.kinds.expire import Expire
from memoryhub.review.kinds.merge import Merge
from memoryhub.review.kinds.promote import Promote
from memoryhub.review.kinds.prune import Prune
from memoryhub.review.kinds.question import Question
from memoryhub.review.kinds.removal import Removal
from memoryhub.review.kinds.retention import Retention

HANDLERS: dict[str, Handler] = {
    handler.kind: handler
    for handler in (
        Admit(),
        Merge(),
        Conflict(),
        Challenge(),
        Question(),
        Removal(),
        # Housekeepers look in this order, and a memory goes to the first that wants it.
        Promote(),
        Expire(),
        Prune(),
        Demote(),
        Retention(),
    )
}
KINDS.update(HANDLERS)


def handler_for(proposal: Proposal) -> Handler:
    return HANDLERS[proposal.kind]
