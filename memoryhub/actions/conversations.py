from uuid import UUID

from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.indexing import index_turns
from memoryhub.actions.locking import locked
from memoryhub.drafts import ConversationDraft
from memoryhub.models import Conversation, Turn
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


def delete_conversation(conversation_id: UUID, *, actor: Actor) -> None:
    """Its memories stay, and read as "source deleted"."""
    access.require_writer(actor)
    with locked(actor.workspace):
        conversation = access.get_conversation(actor, conversation_id)
        access.require_own(actor, conversation)
        conversation.title = conversation.ref = ""
        conversation.deleted_at = timezone.now()
        conversation.save()
        index_turns(conversation, list(conversation.turns.only("id", "conversation_id")))
        conversation.turns.all().delete()
        audit.record(actor, Event.CONVERSATION_DELETED, workspace=actor.workspace, ids=[conversation.id])
