"""Finds an erased memory's words, or an erased person's name, in what the erasure would leave."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from time import monotonic
from uuid import UUID

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.erasure.blanking import BLANK
from memoryhub.erasure.reach import Reach, erasable_memories, with_kin
from memoryhub.errors import NotFound
from memoryhub.language.phrases import Phrases
from memoryhub.language.roles import NOT_USERS, USERS
from memoryhub.models import Conversation, Memory, Signal, Turn, Version

MOST_MENTIONS = 200
MOST_SECONDS = 20
MOST_NAMES_SUGGESTED = 5
EXCERPT_LEAD, EXCERPT_CHARACTERS = 80, 300
VERSION_FIELDS = (*BLANK, "note")


@dataclass(frozen=True)
class Mention:
    row: Memory | Conversation | Turn | Signal
    excerpt: str
    kin: Sequence[Memory] = ()
    """The other memories that would go with it."""
    is_from_the_past: bool = False
    """Only an earlier version of the memory holds the words."""

    @property
    def id(self) -> UUID:
        return self.row.id

    @property
    def kind(self) -> str:
        return type(self.row).__name__.lower()


@dataclass
class Mentions:
    items: list[Mention] = field(default_factory=list)
    is_complete: bool = True


def mentions_of_words(actor: Actor, reach: Reach) -> Mentions:
    """Of any wording that the reach's memories have had."""
    wordings = Version.objects.filter(memory__in=reach.memories).values_list("text", flat=True)
    return _search(actor, Phrases(wordings), reach)


def mentions_of_user(actor: Actor, reach: Reach, names: Iterable[str]) -> Mentions:
    return _search(actor, Phrases(names), reach)


def suggested_names(actor: Actor, reach: Reach) -> list[str]:
    """Who speaks most in the user's conversations, less roles such as "assistant"."""
    turns = Turn.objects.filter(conversation__workspace=actor.workspace, conversation__user_id__in=reach.labels)
    speakers = turns.values_list("speaker", flat=True).annotate(turns=Count("pk")).order_by("-turns", "speaker")
    names = [name for name in speakers if name.strip().casefold() not in {"", *USERS, *NOT_USERS}]
    return names[:MOST_NAMES_SUGGESTED]


def with_mentions(actor: Actor, reach: Reach, ids: Collection[UUID]) -> Reach:
    """Adds those that an admin chose. One that has been erased meanwhile is passed over."""
    if not ids:
        return reach
    memories, conversations = _own_memories(actor), _own_conversations(actor)
    chosen = Reach(
        memories=list(memories.filter(pk__in=ids)),
        conversations=list(conversations.filter(pk__in=ids)),
        turns=list(Turn.objects.filter(pk__in=ids, conversation__in=conversations).select_related("conversation")),
        signals=list(Signal.objects.filter(pk__in=ids, memory__in=memories)),
    )
    if unknown := set(ids) - {row.id for row in chosen.rows}:
        raise NotFound(_("There is no mention %(id)s. Nothing was erased.") % {"id": min(unknown)})
    kin = with_kin(erasable_memories(actor.workspace).filter(pk__in=[memory.id for memory in chosen.memories]))
    whole = dict.fromkeys([*reach.conversations, *(one for one in chosen.conversations if one.turns.exists())])
    turns = dict.fromkeys([*reach.turns, *(turn for turn in chosen.turns if turn.text)])
    signals = [*reach.signals, *(signal for signal in chosen.signals if signal.note or signal.source_ref)]
    return replace(
        reach,
        memories=list(dict.fromkeys([*reach.memories, *kin])),
        conversations=list(whole),
        turns=[turn for turn in turns if turn.conversation not in whole],
        signals=list(dict.fromkeys(signals)),
    )


def _own_memories(actor: Actor) -> QuerySet[Memory]:
    return actor.workspace.memories.filter(**actor.pins)


def _own_conversations(actor: Actor) -> QuerySet[Conversation]:
    return actor.workspace.conversations.filter(**actor.pins)


def _search(actor: Actor, phrases: Phrases, reach: Reach) -> Mentions:
    """Reads every text of the workspace, so call it outside the write lock."""
    access.require_admin(actor)
    found, deadline = Mentions(), monotonic() + MOST_SECONDS
    covered = {row.id for row in reach.rows}
    for model, row_id, owner_id, values in _texts(actor) if phrases else ():
        if monotonic() > deadline:
            return replace(found, is_complete=False)
        if row_id in covered or owner_id in covered or not (excerpt := _excerpt(phrases, values)):
            continue
        if len(found.items) == MOST_MENTIONS:
            return replace(found, is_complete=False)
        if row := model._default_manager.filter(pk=row_id).first():
            found.items.append(mention := _mention(row, excerpt, phrases))
            covered |= {row.id, *(memory.id for memory in mention.kin)}
    return found


def _mention(row: Memory | Conversation | Turn | Signal, excerpt: str, phrases: Phrases) -> Mention:
    if not isinstance(row, Memory):
        return Mention(row, excerpt)
    latest = row.versions.values_list(*VERSION_FIELDS).latest("number")
    current = _excerpt(phrases, list(latest))
    kin = [memory for memory in with_kin([row]) if memory != row]
    return Mention(row, current or excerpt, kin, is_from_the_past=not current)


def _texts(actor: Actor) -> Iterator[tuple[type[Memory | Conversation | Turn | Signal], UUID, UUID, list[object]]]:
    """What would have to be erased, what that belongs to, and its texts. Versions include the current one."""
    memories, conversations = _own_memories(actor).filter(erased_at=None), _own_conversations(actor)
    versions = Version.objects.filter(memory__in=memories)
    for memory_id, *values in versions.values_list("memory", *VERSION_FIELDS).iterator():
        yield Memory, memory_id, memory_id, values
    signals = Signal.objects.filter(memory__in=memories).exclude(note="", source_ref="")
    for signal_id, memory_id, *values in signals.values_list("id", "memory", "note", "source_ref").iterator():
        yield Signal, signal_id, memory_id, values
    turns = Turn.objects.filter(conversation__in=conversations).order_by()
    for turn_id, owner_id, *values in turns.values_list("id", "conversation", "text", "speaker", "ref").iterator():
        yield Turn, turn_id, owner_id, values
    for conversation_id, *values in conversations.values_list("id", "title", "ref", "traits").iterator():
        yield Conversation, conversation_id, conversation_id, values


def _excerpt(phrases: Phrases, values: list[object]) -> str:
    """Empty if none of the texts holds a phrase."""
    for text in _strings_in(values):
        if (place := phrases.find_in(text)) is not None:
            start = max(place - EXCERPT_LEAD, 0)
            end = start + EXCERPT_CHARACTERS
            return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    return ""


def _strings_in(values: Iterable[object]) -> Iterator[str]:
    for value in filter(None, values):
        if isinstance(value, dict):
            yield from _strings_in(value.values())
        elif isinstance(value, list):
            yield from _strings_in(value)
        else:
            yield str(value)
