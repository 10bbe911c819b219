from uuid import UUID

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.models import Conversation, Turn
from memoryhub.queries.paging import Page, page_of


def list_conversations(actor: Actor, *, user_id: str | None, cursor: UUID | None, limit: int) -> Page[Conversation]:
    conversations = access.visible_conversations(actor)
    if user_id is not None:
        conversations = conversations.filter(user_id=user_id)
    return page_of(conversations, cursor=cursor, limit=limit, newest_first=True)


def turns_of(actor: Actor, conversation_id: UUID, *, cursor: UUID | None, limit: int) -> Page[Turn]:
    return page_of(access.get_conversation(actor, conversation_id).turns.all(), cursor=cursor, limit=limit)
