"""The archive: conversations, their turns, and the turn that a memory came from."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce, Left
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core import access, audit
from memoryhub.core.access import Actor
from memoryhub.core.locks import locked
from memoryhub.core.paging import Page, page_of
from memoryhub.errors import Invalid, NotFound, Outdated
from memoryhub.language import query_terms
from memoryhub.memories.listing import load_disputes
from memoryhub.memories.screening import withhold
from memoryhub.memories.writing import Write
from memoryhub.models import Conversation, Memory, SearchEntry, Turn
from memoryhub.models.base import zoned
from memoryhub.models.memories import Content
from memoryhub.models.prepared import prepared
from memoryhub.proposals import outdate_proposals
from memoryhub.schemas import ConversationDraft, TurnDraft
from memoryhub.search.entries import index_turns
from memoryhub.search.word_filter import is_searchable_with_words
from memoryhub.vocabulary import Event, Status

PREVIEW_CHARACTERS = 200
WORDS_SOUGHT = 10
TURNS_SEARCHED = 1_000
# A turn that has this share of a memory's words is taken for its source.
SHARED_WORDS = 0.5


def archive_conversation(draft: ConversationDraft, *, actor: Actor) -> Conversation:
    conversation, turns = new_conversation(draft, actor=actor)
    store_conversation(conversation, turns, actor=actor)
    return conversation


def new_conversation(draft: ConversationDraft, *, actor: Actor) -> tuple[Conversation, list[Turn]]:
    """Unsaved, with its turns."""
    access.require_writer(actor)
    scope = access.pinned_scope(actor, user_id=draft.user_id, agent_id=draft.agent_id, run_id=draft.run_id)
    at = next((turn.at for turn in draft.turns if turn.at), timezone.now())
    conversation = Conversation(
        workspace=actor.workspace,
        ref=draft.ref,
        title=draft.title,
        started_at=at.astimezone(UTC),
        **scope,
        **actor.stamp(),
    )
    return conversation, turns_from(draft.turns, conversation, position=0, at=at)


def store_conversation(conversation: Conversation, turns: Sequence[Turn], *, actor: Actor) -> None:
    with locked(actor.workspace):
        conversation.save(force_insert=True)
        Turn.objects.bulk_create(turns)
        index_turns(conversation, turns)
        audit.record(actor, Event.CONVERSATION_ARCHIVED, workspace=actor.workspace, ids=[conversation.id])


def turns_from(drafts: Sequence[TurnDraft], conversation: Conversation, *, position: int, at: datetime) -> list[Turn]:
    """Unsaved. A turn without a time took place with the one before it."""
    turns = []
    for place, draft in enumerate(drafts, start=position):
        at = draft.at or at
        turns.append(Turn(conversation=conversation, position=place, **(dict(draft) | zoned("at", at))))
    return turns


def put_in_trash(write: Write, conversations: Sequence[Conversation]) -> None:
    outdate_proposals(write.actor.workspace, conversations=conversations)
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


def list_conversations(actor: Actor, *, user_id: str | None, cursor: UUID | None, limit: int) -> Page[Conversation]:
    page = page_of(_of_user(actor, user_id), cursor=cursor, limit=limit, newest_first=True)
    withhold(actor, page.items, "title")
    return page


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
    page = page_of(access.get_conversation(actor, conversation_id).turns.all(), cursor=cursor, limit=limit)
    withhold(actor, page.items, "text", "speaker", "ref")
    return page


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


def telling_words(text: str) -> list[str]:
    return sorted(query_terms(text), key=len, reverse=True)[:WORDS_SOUGHT]


def source_turn(content: Content) -> Turn | None:
    """The turn that it names or, failing that, the one that has most of its words. The caller may see the memory."""
    if content.conversation_id is None:
        return None
    if content.cited_position is not None:
        return _readable_turns(content.conversation_id).filter(position=content.cited_position).first()
    if content.source_ref and (named := _turn_named(conversation_id=content.conversation_id, ref=content.source_ref)):
        return named[0]
    if not (words := telling_words(content.text)):
        return None
    sought = {f"word_{number}": f" {word} " for number, word in enumerate(words)}
    likest = _turn_with_most(conversation_id=content.conversation_id, **sought)
    # One word could be no more than the speaker's name.
    enough = max(SHARED_WORDS * len(words), min(2, len(words)))
    return next((turn for turn in likest if turn.shared >= enough), None)


def _readable_turns(conversation_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(conversation=conversation_id, conversation__deleted_at=None).exclude(text="")


@prepared
def _turn_named(*, conversation_id: UUID, ref: str) -> QuerySet[Turn]:
    return _readable_turns(conversation_id).filter(ref=ref).order_by("position")[:1]


@prepared
def _turn_with_most(*, conversation_id: UUID, **words: str) -> QuerySet[Any]:
    """The database counts, so that only one turn is loaded however long the conversation is."""
    first, *others = (Case(When(Q(terms__contains=word), then=1), default=0) for word in words.values())
    shared = SearchEntry.objects.filter(item_id=OuterRef("pk")).values(count=sum(others, start=first))
    latest = Turn.objects.filter(conversation=conversation_id).order_by("-position").values("position")
    searched = _readable_turns(conversation_id).filter(position__gt=Subquery(latest[:1]) - TURNS_SEARCHED)
    return searched.annotate(shared=Coalesce(Subquery(shared), 0)).order_by("-shared", "position")[:1]
