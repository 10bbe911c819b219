"""The turn that a memory came from, found cheaply enough to show on every card."""

from django.db.models import Case, OuterRef, Q, Subquery, When
from django.db.models.functions import Coalesce

from memoryhub.language import query_terms
from memoryhub.models import SearchEntry, Turn
from memoryhub.models.memories import Content
from memoryhub.queries.reach import SHARED_WORDS

WORDS_SOUGHT = 10
TURNS_SEARCHED = 1_000


def telling_words(text: str) -> list[str]:
    return sorted(query_terms(text), key=len, reverse=True)[:WORDS_SOUGHT]


def source_turn(content: Content) -> Turn | None:
    """The turn that it names or, failing that, the one that has most of its words. The caller may see the memory."""
    if content.conversation_id is None:
        return None
    turns = Turn.objects.filter(conversation=content.conversation_id, conversation__deleted_at=None).exclude(text="")
    if content.source_ref and (named := turns.filter(ref=content.source_ref).first()):
        return named
    if not (words := telling_words(content.text)):
        return None
    # The database counts, so that only one turn is loaded however long the conversation is.
    first, *others = (Case(When(Q(terms__contains=f" {word} "), then=1), default=0) for word in words)
    shared = SearchEntry.objects.filter(item_id=OuterRef("pk")).values(count=sum(others, start=first))
    latest = Turn.objects.filter(conversation=content.conversation_id).order_by("-position").values("position")
    searched = turns.filter(position__gt=Subquery(latest[:1]) - TURNS_SEARCHED)
    best = searched.annotate(shared=Coalesce(Subquery(shared), 0)).order_by("-shared", "position").first()
    # One word could be no more than the speaker's name.
    enough = max(SHARED_WORDS * len(words), min(2, len(words)))
    return best if best and best.shared >= enough else None
