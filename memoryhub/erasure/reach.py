"""How far an erasure reaches: everything that carries the same words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, F, Min, OuterRef, Q
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import batched
from memoryhub.errors import NotFound
from memoryhub.language import query_terms, terms
from memoryhub.memories.conversations import SHARED_WORDS
from memoryhub.models import Conversation, Erasure, Memory, Signal, Turn, Version, Workspace
from memoryhub.models.base import digest_of
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.vocabulary import Event, Status

# An exact copy goes along in these states. One that is live, or merged into one that is, is in use.
OUT_OF_USE = (Status.DELETED, Status.EXPIRED, Status.DISABLED, Status.REJECTED, Status.SUPERSEDED)
ERASING = (Event.MEMORY_ERASED, Event.CONVERSATION_ERASED, Event.USER_ERASED)
# A user's rows are listed under the write lock, and whole ones take several times as long to load.
OUTLINE = ("created_at", "user_id", "agent_id", "workspace_id")


@dataclass(frozen=True)
class Reach:
    memories: Sequence[Memory] = ()
    conversations: Sequence[Conversation] = ()
    turns: Sequence[Turn] = ()
    signals: Sequence[Signal] = ()
    """Notes about memories that stay."""
    labels: Sequence[str] = ()
    """A user's id in each spelling that is stored, if the id itself goes too."""
    labelled_at: datetime | None = None
    """When a memory first had one of them. A label outlasts its memory's words."""

    @property
    def rows(self) -> list[Memory | Conversation | Turn | Signal]:
        return [*self.memories, *self.conversations, *self.turns, *self.signals]

    @property
    def first_stored_at(self) -> datetime | None:
        """None if there is nothing to erase."""
        return min(filter(None, [self.labelled_at, *(row.created_at for row in self.rows)]), default=None)

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(getattr(self, name)) for name in Erasure.COUNTED}

    @property
    def digest(self) -> str:
        """Ties an erasure to the preview that was seen."""
        return digest_of(*sorted(f"{row.id}:{getattr(row, 'version', '')}" for row in self.rows))


class Merge(NamedTuple):
    """A survivor, just before and just after something was merged into it."""

    before: Version
    after: Version


def erasable_memories(workspace: Workspace) -> MemoryQuerySet:
    """Also those that have left the trash, whose words are still in older backups."""
    was_erased = Exists(Version.objects.filter(memory=OuterRef("pk"), event__in=ERASING))
    return Memory.objects.filter(Q(erased_at=None) | ~was_erased, workspace=workspace)


def reach_of_memory(actor: Actor, memory_id: UUID) -> Reach:
    access.require_admin(actor)
    memory = erasable_memories(actor.workspace).filter(pk=memory_id).first()
    if memory is None or access.hidden_among(actor, [memory_id]):
        raise NotFound(_("No such memory."))
    access.require_own(actor, memory)
    return Reach(memories=with_kin([memory]))


def reach_of_user(actor: Actor, user_id: str) -> Reach:
    """Spaces around the id do not count, whether they were typed or stored."""
    access.require_admin(actor)
    workspace, user_id = actor.workspace, user_id.strip()
    if actor.pinned_user_id.strip() != user_id:
        access.pinned_scope(actor, user_id=user_id)
    labels = sorted(label for label in user_labels(workspace) if label.strip() == user_id)
    pins = workspace.tokens.values_list("id", "pinned_user_id")
    tokens = [token_id for token_id, pin in pins if pin.strip() == user_id]
    conversations = workspace.conversations.filter(user_id__in=labels)
    remarks = Signal.objects.filter(
        Q(token_id__in=tokens) | Q(conversation_id__in=conversations.values("id")), memory__workspace=workspace
    )
    memories = erasable_memories(workspace).filter(user_id__in=labels)
    return Reach(
        memories=list(memories.only(*OUTLINE, "version", "repeat_key").order_by("id")),
        conversations=list(conversations.only(*OUTLINE, "ref", "started_at").order_by("id")),
        signals=list(remarks.exclude(memory__user_id__in=labels).exclude(note="", source_ref="")),
        labels=labels,
        labelled_at=workspace.memories.filter(user_id__in=labels).aggregate(first=Min("created_at"))["first"],
    )


def user_labels(workspace: Workspace) -> set[str]:
    tables = (workspace.memories, workspace.conversations)
    return {label for rows in tables for label in rows.values_list("user_id", flat=True).distinct()} - {""}


def with_kin(memories: Iterable[Memory]) -> list[Memory]:
    """Adds whatever is joined to them by merges, and their exact copies that are out of use."""
    found = set(memories)
    frontier = set(found)
    while frontier:
        frontier = {kin for batch in batched(frontier) for kin in _next_of_kin(batch)} - found
        found |= frontier
    return sorted(found, key=lambda memory: memory.id)


def merges_of(memories: Sequence[Memory]) -> Iterator[Merge]:
    """Every merge that took in one of them, whether or not it still stands."""
    taken_in = Version.objects.filter(memory__in=memories, status=Status.MERGED)
    same_step = taken_in.filter(changeset=OuterRef("changeset"), successor_id=OuterRef("memory"))
    survivors = Version.objects.filter(Exists(same_step), memory__in=taken_in.values("successor_id"), number__gt=1)
    for after in survivors.select_related("memory").order_by("-number"):
        yield Merge(after.memory.versions.filter(number__lt=after.number).latest("number"), after)


def cited_conversations(workspace: Workspace, memories: Sequence[Memory]) -> list[Conversation]:
    """Those that any version or signal of the memories names, and that still have turns."""
    cited = {trace for version in Version.objects.filter(memory__in=memories) for trace in version.traces}
    repeated_in = Signal.objects.filter(memory__in=memories).values("conversation_id")
    has_words = Exists(Turn.objects.filter(conversation=OuterRef("pk")).exclude(text=""))
    return list(workspace.conversations.filter(Q(pk__in=cited) | Q(pk__in=repeated_in), has_words).order_by("id"))


def source_turns(workspace: Workspace, memories: Sequence[Memory]) -> list[Turn]:
    """The turns of the cited conversations that a memory names, or that hold its words."""
    versions = list(Version.objects.filter(memory__in=memories))
    refs = {version.source_ref for version in versions} - {""}
    wordings = [words for text in {version.text for version in versions} if (words := set(query_terms(text)))]

    def is_source(turn: Turn) -> bool:
        said = set(terms(turn.passage))
        return turn.ref in refs or any(len(words & said) >= SHARED_WORDS * len(words) for words in wordings)

    conversations = cited_conversations(workspace, memories)
    return [turn for one in conversations for turn in one.turns.exclude(text="") if is_source(turn)]


def _next_of_kin(memories: Sequence[Memory]) -> list[Memory]:
    survivors = [memory.successor_id for memory in memories if memory.status == Status.MERGED]
    # A wording that was made for a merge holds both sides, even after the merge has come apart.
    reworded = [
        after.memory_id for before, after in merges_of(memories) if before.text != after.text == after.memory.text
    ]
    merged_in = Q(status=Status.MERGED, successor_id__in=[memory.id for memory in memories])
    joined = Memory.objects.filter(Q(pk__in=[*survivors, *reworded]) | merged_in)
    keys = {memory.repeat_key for memory in memories} - {""}
    copies = Memory.objects.with_status(*OUT_OF_USE).filter(repeat_key__in=keys)
    slug = memories[0].workspace_id
    worded = [kin for kin in (*joined, *copies) if kin.workspace_id == slug and not kin.erased_at]
    return [*worded, *_emptied_with([memory.id for memory in memories if memory.erased_at])]


def _emptied_with(survivors: Sequence[UUID]) -> MemoryQuerySet:
    """Those that were merged into these, and left the trash with them."""
    was_merged = Q(versions__status=Status.MERGED, versions__successor_id=F("successor_id"))
    return Memory.objects.filter(was_merged, successor_id__in=survivors, erased_at__isnull=False)
