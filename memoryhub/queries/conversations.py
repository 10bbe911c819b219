from uuid import UUID

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Conversation, Memory, Turn
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.paging import Page, page_of
from memoryhub.queries.words import is_searchable_with_words
from memoryhub.vocabulary import Status

PREVIEW_CHARACTERS = 200


def list_conversations(actor: Actor, *, user_id: str | None, cursor: UUID | None, limit: int) -> Page[Conversation]:
    return page_of(_of_user(actor, user_id), cursor=cursor, limit=limit, newest_first=True)


def preview_conversations(actor: Actor, *, user_id: str | None, cursor: UUID | None, limit: int) -> Page[Conversation]:
    """Each with its `turn_count` and `first_words`."""
    first = Turn.objects.filter(conversation=OuterRef("pk"), position=0).values(words=Left("text", PREVIEW_CHARACTERS))
    conversations = with_turn_counts(_of_user(actor, user_id)).annotate(first_words=Subquery(first))
    return page_of(conversations, cursor=cursor, limit=limit, newest_first=True)


def with_turn_counts(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    # A join would count the turns of every conversation, not only of those on the page.
    turns = Turn.objects.filter(conversation=OuterRef("pk")).order_by().values("conversation")
    return conversations.annotate(turn_count=Subquery(turns.annotate(count=Count("pk")).values("count")))


def search_turns(actor: Actor, query: str, *, user_id: str | None, cursor: UUID | None, limit: int) -> Page[Turn]:
    is_visible = Exists(_of_user(actor, user_id).filter(pk=OuterRef("conversation")))
    turns = Turn.objects.filter(is_visible, is_searchable_with_words(actor.workspace, query, archive=True))
    return page_of(turns.select_related("conversation"), cursor=cursor, limit=limit, newest_first=True)


def turns_of(actor: Actor, conversation_id: UUID, *, cursor: UUID | None, limit: int) -> Page[Turn]:
    return page_of(access.get_conversation(actor, conversation_id).turns.all(), cursor=cursor, limit=limit)


def turns_at(conversation: Conversation, positions: range) -> list[Turn]:
    return list(conversation.turns.filter(position__gte=positions.start, position__lt=positions.stop))


def get_turn(actor: Actor, conversation_id: UUID, position: int) -> Turn:
    turn = access.get_conversation(actor, conversation_id).turns.filter(position=position).first()
    if turn is None:
        raise NotFound(_("No such turn."))
    return turn


def memories_from(actor: Actor, conversation: Conversation, *, cursor: UUID | None, limit: int) -> Page[Memory]:
    memories = access.visible_memories(actor).filter(conversation=conversation).exclude(status=Status.DELETED)
    page = page_of(memories.select_related("conversation"), cursor=cursor, limit=limit)
    load_disputes(page.items)
    return page


def _of_user(actor: Actor, user_id: str | None) -> QuerySet[Conversation]:
    conversations = access.visible_conversations(actor)
    return conversations if user_id is None else conversations.filter(user_id=user_id)
