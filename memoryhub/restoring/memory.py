"""Restores one memory, as a new version."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Model
from django.utils.translation import gettext as _

from memoryhub.backups.databases import as_default
from memoryhub.core.access import Actor, Author
from memoryhub.erasure.ledger import ledger_path, read_ledger
from memoryhub.errors import NotFound, Outdated
from memoryhub.memories.twins import unexpired_with_keys
from memoryhub.memories.writing import writing
from memoryhub.models import Changeset, Conversation, Memory, Signal, Version, Workspace
from memoryhub.models.memories import CONTENT_FIELDS
from memoryhub.restoring.numbering import highest_unseen
from memoryhub.restoring.safety import keep_decisions_about
from memoryhub.restoring.source import Source
from memoryhub.vocabulary import LIVE_STATUSES, Event, Role, Status


@dataclass(frozen=True)
class MemoryPlan:
    workspace: Workspace
    saved: Memory
    """As the backup has it."""
    live: Memory | None
    content: dict[str, Any]
    """The backup's, less any reference that no longer holds."""

    @property
    def is_gone(self) -> bool:
        return self.live is None or self.live.erased_at is not None

    @property
    def changes_nothing(self) -> bool:
        return self.live is not None and not self.is_gone and self.live.content() == self.content


def plan_memory(source: Source, memory_id: UUID, *, overwrite_newer: bool) -> MemoryPlan:
    """Refuses whatever could not be restored."""
    saved = _saved_memory(source, memory_id)
    workspace = Workspace.objects.filter(slug=saved.workspace_id).first()
    if workspace is None:
        message = _("The memory's workspace “%(slug)s” is not here. Restore that workspace instead.")
        raise NotFound(message % {"slug": saved.workspace_id})
    live = workspace.memories.filter(pk=memory_id).first()
    content = saved.content() if live and live.content() == saved.content() else _sound_content(saved)
    if content["status"] in LIVE_STATUSES:
        twins = unexpired_with_keys(workspace, [saved.key()])
        if twin := next((one for one in twins if one.id != memory_id), None):
            message = _("Memory %(id)s already says this. Keep that one, or delete it and restore again.")
            raise Outdated(message % {"id": twin.id})
    plan = MemoryPlan(workspace, saved, live, content)
    if not (overwrite_newer or plan.is_gone or plan.changes_nothing):
        raise source.newer_data()
    return plan


def restore_memory(source: Source, plan: MemoryPlan, *, author: Author, overwrite_newer: bool) -> Changeset | None:
    """Returns what to undo. A memory that was gone has no state to go back to; it can be deleted again."""
    actor = Actor(kind=author.kind, name=author.name, workspace=plan.workspace, role=Role.ADMIN)
    with writing(actor, Event.MEMORY_RESTORED) as write:
        # Until the lock was ours, it could be changed, withdrawn or erased.
        source.forget_the_erased()
        keep_decisions_about(source, plan.saved.id)
        plan = plan_memory(source, plan.saved.id, overwrite_newer=overwrite_newer)
        if plan.changes_nothing:
            return None
        if plan.is_gone:
            _bring_back(source, plan)
        else:
            write.make_undoable()
        memory = Memory.objects.get(pk=plan.saved.id)
        memory.version = max(memory.version, plan.saved.version, highest_unseen(source))
        write.revise(memory, **plan.content)
    return write.changeset


def _saved_memory(source: Source, memory_id: UUID) -> Memory:
    with as_default(source.scratch):
        saved = Memory.objects.filter(pk=memory_id).first()
    if any(memory_id in entry.targets.memories for entry in read_ledger(ledger_path())):
        message = _("Memory %(id)s was erased, so it cannot be restored.")
    elif saved is None:
        message = _("The backup has no memory %(id)s.")
    elif saved.erased_at:
        message = _("Memory %(id)s was erased, or had left the trash before this backup, so it cannot be restored.")
    else:
        return saved
    raise NotFound(message % {"id": memory_id})


def _sound_content(saved: Memory) -> dict[str, Any]:
    content = saved.content()
    conversations = _present(Conversation, saved.traces)
    if saved.conversation_id not in conversations:
        content["conversation_id"] = None
    if traces := saved.lesson.get("traces"):
        content["lesson"] = saved.lesson | {"traces": [trace for trace in traces if UUID(trace) in conversations]}
    # Neither may become active unseen: one had given way to another memory, and the other's proposal is gone.
    if saved.successor_id and not _can_follow(saved):
        content["successor_id"] = None
        if saved.status != Status.DELETED:
            content["status"] = Status.DISABLED
    if saved.status == Status.PENDING:
        content["status"] = Status.DISABLED
    return content


def _can_follow(saved: Memory) -> bool:
    """Whether its successor is here, and does not lead back to it."""
    memories = Memory.objects.filter(workspace=saved.workspace_id, erased_at=None)
    chain, successor_id = [saved.id], saved.successor_id
    while successor_id and successor_id not in chain and (successor := memories.filter(pk=successor_id).first()):
        chain.append(successor.id)
        successor_id = successor.successor_id
    return len(chain) > 1 and successor_id != saved.id


def _bring_back(source: Source, plan: MemoryPlan) -> None:
    """Puts the row and its history in place, ready for the new version. It is not live until then."""
    memory = plan.saved
    with as_default(source.scratch):
        versions = list(memory.versions.all())
        signals = list(memory.signals.select_related("changeset"))
    if plan.live:
        Memory.objects.filter(pk=memory.pk).update(erased_at=None)
    else:
        memory.status, memory.conversation_id = Status.DISABLED, plan.content["conversation_id"]
        Memory.objects.bulk_create([memory])
    _bring_back_versions(memory, versions)
    _bring_back_signals(signals)


def _bring_back_versions(memory: Memory, versions: Sequence[Version]) -> None:
    """Blanked ones get their words back. A number that another version has taken stays with that one."""
    taken = dict(Version.objects.filter(memory=memory.pk).values_list("number", "pk"))
    versions = [version for version in versions if taken.get(version.number, version.pk) == version.pk]
    _drop_references(versions, "conversation_id", Conversation)
    _drop_references(versions, "changeset_id", Changeset)
    _drop_references(versions, "successor_id", Memory)
    fields = [*CONTENT_FIELDS, "note"]
    Version.objects.bulk_create(versions, update_conflicts=True, unique_fields=["id"], update_fields=fields)


def _bring_back_signals(signals: Sequence[Signal]) -> None:
    """Less those that would come to count without the merge that brought them, or the undoing that silenced them."""
    bringers = _present(Memory, (signal.via_id for signal in signals), erased_at=None)
    undone = _present(Changeset, (signal.changeset_id for signal in signals), undone_at__isnull=False)
    signals = [
        signal
        for signal in signals
        if (signal.via_id is None or signal.via_id in bringers)
        and (signal.changeset is None or not signal.changeset.undone_at or signal.changeset_id in undone)
    ]
    _drop_references(signals, "conversation_id", Conversation)
    _drop_references(signals, "changeset_id", Changeset)
    fields = ["claim", "source_ref", "note"]
    Signal.objects.bulk_create(signals, update_conflicts=True, unique_fields=["id"], update_fields=fields)


def _drop_references(rows: Sequence[Model], key: str, model: type[Model]) -> None:
    present = _present(model, (getattr(row, key) for row in rows))
    for row in rows:
        if getattr(row, key) not in present:
            setattr(row, key, None)


def _present(model: type[Model], ids: Iterable[UUID | None], **conditions: object) -> set[UUID]:
    return set(model._default_manager.filter(pk__in=set(ids), **conditions).values_list("pk", flat=True))
