"""Limits how much one agent can leave waiting for review."""

from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.access import Actor
from memoryhub.errors import TooMany
from memoryhub.vocabulary import ProposalKind, Status

# Only a reviewer can make room, so there is no use in trying again at once.
RETRY_AFTER = 60 * 60


def require_room_to_hold(actor: Actor, writes: int) -> None:
    """The caller holds the workspace's lock."""
    if not (actor.is_agent and writes):
        return
    room = limits.HELD_WRITES - writes
    cards = actor.workspace.proposals.open().filter(kind=ProposalKind.ADMIT)
    # Every held write has a card. An index counts those by itself, while telling whose they are takes the rows.
    if cards.count() <= room:
        return
    memories = actor.workspace.memories.with_status(Status.PENDING).filter(actor_kind=actor.kind, actor_name=actor.name)
    if memories.count() + cards.filter(details__by=actor.name).count() > room:
        message = _(
            "An agent may have at most %(most)d writes waiting for review. "
            "Nothing was saved; send it again once a reviewer has decided some."
        )
        raise TooMany(message % {"most": limits.HELD_WRITES}, retry_after=RETRY_AFTER)
