"""The turns that a search of the archive leaves out, so as not to bring back what was corrected, held or removed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Min, Q
from django.utils import timezone

from memoryhub.core.access import Actor
from memoryhub.language import query_terms, terms
from memoryhub.language.roles import NOT_USERS
from memoryhub.models import Conversation, Memory, Turn
from memoryhub.vocabulary import Status

# A turn that has this share of a memory's words says the same.
SHARED_WORDS = 0.6
REMOVED_COMPARED = 500
REQUESTS_COMPARED = 10
LONGEST_REQUEST = 6


class Forgotten(NamedTuple):
    """A moment at which a user asked to have something forgotten, or at which a memory of theirs went."""

    user_id: str
    at: datetime
    words: frozenset[str] | None = None
    """Of the request. None if they are not known, as after an erasure."""

    def covers(self, turn: Turn) -> bool:
        if turn.conversation.user_id != self.user_id or turn.conversation.created_at > self.at:
            return False
        # The user may have put it in any words. The assistant's promises stay unless they touch on it.
        is_the_users = turn.speaker.casefold() not in NOT_USERS
        return self.words is None or is_the_users or not self.words.isdisjoint(terms(turn.text))


class SpokenFor:
    def __init__(self, actor: Actor, conversations: Sequence[Conversation]) -> None:
        users, now = {conversation.user_id for conversation in conversations}, timezone.now()
        theirs = Memory.objects.filter(workspace=actor.workspace, user_id__in=users)
        drawn = list(Memory.objects.filter(conversation__in=conversations))
        # The rest of such a conversation may say the same in other words.
        self._closed = {one.conversation_id for one in drawn if _is_withheld(one)}
        self._cited = {(one.conversation_id, one.cited_position) for one in drawn}
        # A reply often repeats what it answers.
        overtaken = (one for one in drawn if one.status == Status.SUPERSEDED and one.cited_position is not None)
        self._cited |= {(one.conversation_id, (one.cited_position or 0) + 1) for one in overtaken}

        is_over = ~Q(status=Status.ACTIVE) | Q(expires_at__lte=now) | Q(valid_until__lte=now)
        removed = theirs.filter(is_over).order_by("-id").values_list("text", flat=True)[:REMOVED_COMPARED]
        self._wordings = [words for text in removed if (words := set(query_terms(text)))]

        erased = theirs.filter(erased_at__isnull=False, versions__status=Status.DELETED)
        deletions = erased.values("id").annotate(at=Min("versions__created_at")).order_by("-at")[:REMOVED_COMPARED]
        self._forgotten = [Forgotten(*row) for row in deletions.values_list("user_id", "at")]
        requests = actor.workspace.conversations.filter(user_id__in=users, asks_to_forget=True).order_by("-id")
        self._forgotten += [
            Forgotten(one.user_id, one.created_at, _words_of(one) if number < REQUESTS_COMPARED else None)
            for number, one in enumerate(requests)
        ]

    def covers(self, turn: Turn) -> bool:
        if turn.conversation_id in self._closed or (turn.conversation_id, turn.position) in self._cited:
            return True
        said = set(terms(turn.text))
        is_an_echo = any(len(words & said) >= SHARED_WORDS * len(words) for words in self._wordings)
        return is_an_echo or any(one.covers(turn) for one in self._forgotten)


def _is_withheld(memory: Memory) -> bool:
    """Whether agents are no longer, or not yet, to be told what it first said."""
    was_reworded = memory.version > 1 and memory.versions.exclude(text=memory.text).exists()
    return was_reworded or memory.current_status not in (Status.ACTIVE, Status.MERGED, Status.SUPERSEDED)


def _words_of(request: Conversation) -> frozenset[str] | None:
    """With the reply, which often names what the user only pointed at. A Chinese character alone is too common."""
    new_turns = request.turns.filter(position__gte=request.repeated_turns)
    texts = list(new_turns.values_list("text", flat=True)[: LONGEST_REQUEST + 1])
    if not texts or not all(texts) or len(texts) > LONGEST_REQUEST:
        return None
    return frozenset(term for text in texts for term in query_terms(text) if len(term) > 1)
