from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.cards import retire_cards
from memoryhub.actions.indexing import index_turns
from memoryhub.actions.locking import locked
from memoryhub.actions.writing import Write, writing
from memoryhub.drafts import ConversationDraft
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Changeset, Conversation, Turn
from memoryhub.vocabulary import Event


def archive_conversation(draft: ConversationDraft, *, actor: Actor) -> Conversation:
    access.require_writer(actor)
    scope = access.pinned_scope(actor, user_id=draft.user_id, agent_id=draft.agent_id, run_id=draft.run_id)
    at = next((turn.at for turn in draft.turns if turn.at), timezone.now())
    conversation = Conversation(
        workspace=actor.workspace, ref=draft.ref, title=draft.title, started_at=at, **scope, **actor.stamp()
    )
    turns = []
    for position, turn in enumerate(draft.turns):
        # A turn without a time took place with the one before it.
        at = turn.at or at
        turns.append(
            Turn(
                conversation=conversation, position=position, speaker=turn.speaker, text=turn.text, at=at, ref=turn.ref
            )
        )
    with locked(actor.workspace):
        conversation.save(force_insert=True)
        Turn.objects.bulk_create(turns)
        index_turns(conversation, turns)
        audit.record(actor, Event.CONVERSATION_ARCHIVED, workspace=actor.workspace, ids=[conversation.id])
    return conversation


def delete_conversation(conversation_id: UUID, *, actor: Actor) -> Changeset:
    """Its memories stay, and read as "source deleted"."""
    access.require_writer(actor)
    with writing(actor, Event.CONVERSATION_DELETED) as write:
        conversation = access.get_conversation(actor, conversation_id)
        access.require_own(actor, conversation)
        changeset = write.make_undoable()
        put_in_trash(write, [conversation])
    return changeset


def put_in_trash(write: Write, conversations: Sequence[Conversation]) -> None:
    cards = write.actor.workspace.proposals.open().filter(conversation_items__conversation__in=conversations)
    retire_cards(write.actor.workspace, cards.distinct())
    for conversation in conversations:
        conversation.deleted_at, conversation.deleted_in = timezone.now(), write.changeset
        _save(write, conversation)


def take_out_of_trash(write: Write, conversations: Sequence[Conversation]) -> None:
    for conversation in conversations:
        if not conversation.turns.exists():
            raise Outdated(_("This cannot be undone: the conversation has been erased since."))
        conversation.deleted_at = conversation.deleted_in = None
        _save(write, conversation)


def citable_conversation(
    actor: Actor, conversation_id: UUID, user_id: str, field: str = "conversation_id"
) -> Conversation:
    """The conversation, if a memory of this user may cite it."""
    conversation = access.visible_conversations(actor).filter(pk=conversation_id).first()
    if conversation is None:
        raise Invalid(_("%(field)s: No such conversation.") % {"field": field})
    if user_id and conversation.user_id not in ("", user_id):
        raise Invalid(_("%(field)s: That conversation belongs to another user.") % {"field": field})
    return conversation


def _save(write: Write, conversation: Conversation) -> None:
    conversation.save(update_fields=["deleted_at", "deleted_in"])
    index_turns(conversation, list(conversation.turns.all()))
    write.touched.append(conversation.id)
