"""An admin's erasures. Each goes into the ledger first, so that neither a crash nor a restore can take it back."""

from collections.abc import Collection
from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.erasing.records import targets_of
from memoryhub.actions.erasing.replay import carry_out
from memoryhub.actions.erasing.scrubbing import scrub_if_quick
from memoryhub.actions.ledger import add_to_ledger
from memoryhub.actions.writing import Write, writing
from memoryhub.archive.ledger import Entry
from memoryhub.errors import Invalid, NotFound, Outdated
from memoryhub.models import Erasure
from memoryhub.models.base import Scoped, new_id
from memoryhub.queries.reach import Reach, cited_conversations, reach_of_memory, reach_of_user, source_turns
from memoryhub.vocabulary import Event


def erase_memory(
    memory_id: UUID, *, actor: Actor, sources: bool | Collection[UUID] = False, previewed: str | None = None
) -> Erasure:
    """`sources` is True for all its source turns, or the ids of some of them and of whole conversations that it cites.

    `previewed` is the digest of the reach that was seen.
    """
    with writing(actor, Event.MEMORY_ERASED) as write:
        reach = _as_previewed(reach_of_memory(actor, memory_id), previewed)
        return _erase(write, _with_sources(actor, reach, sources) if sources else reach)


def erase_conversation(conversation_id: UUID, *, actor: Actor) -> Erasure:
    """Whether or not it is in the trash. Its memories stay."""
    access.require_admin(actor)
    with writing(actor, Event.CONVERSATION_ERASED) as write:
        conversation = access.get_conversation(actor, conversation_id, or_deleted=True)
        return _erase(write, Reach(conversations=[conversation]))


def erase_user(user_id: str, *, actor: Actor, previewed: str | None = None) -> Erasure:
    """Every memory and conversation of the user, what they said of shared memories, and the label itself."""
    if not user_id:
        raise Invalid(_("user_id: Name the user to erase."))
    with writing(actor, Event.USER_ERASED) as write:
        return _erase(write, _as_previewed(reach_of_user(actor, user_id), previewed))


def _as_previewed(reach: Reach, previewed: str | None) -> Reach:
    if previewed is not None and previewed != reach.digest:
        raise Outdated(_("What would be erased has changed since you looked. Nothing was erased."))
    return reach


def _with_sources(actor: Actor, reach: Reach, sources: bool | Collection[UUID]) -> Reach:
    turns = source_turns(actor.workspace, reach.memories)
    if isinstance(sources, bool):
        return replace(reach, turns=turns)
    conversations = [one for one in cited_conversations(actor.workspace, reach.memories) if one.id in sources]
    turns = [turn for turn in turns if turn.id in sources and turn.conversation not in conversations]
    return replace(reach, conversations=conversations, turns=turns)


def _erase(write: Write, reach: Reach) -> Erasure:
    actor = write.actor
    scoped: list[Scoped] = [*reach.memories, *reach.conversations, *(turn.conversation for turn in reach.turns)]
    for row in scoped:
        access.require_own(actor, row)
    if reach.first_stored_at is None:
        raise NotFound(_("Nothing is stored about this user."))
    entry = Entry(
        id=new_id(),
        at=timezone.now(),
        actor_kind=actor.kind,
        actor_name=actor.name,
        workspace=actor.workspace.slug,
        since=reach.first_stored_at,
        targets=targets_of(actor.workspace, reach),
    )
    add_to_ledger([entry])
    transaction.on_commit(scrub_if_quick, robust=True)
    return carry_out(write, entry, reach)
