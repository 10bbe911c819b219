"""Answers a sync, and brings new and changed lines into the hub."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic_core import to_jsonable_python

from memoryhub import limits
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.locks import locked
from memoryhub.core.paging import batched
from memoryhub.errors import Invalid, Refusal, TooLarge, TooMany
from memoryhub.files.sync.hub.clones import folder_for, recognise, recognise_edits
from memoryhub.files.sync.hub.missing import settle
from memoryhub.files.sync.hub.places import note_places
from memoryhub.files.sync.hub.side import (
    DECIDED,
    OF_ONE_LINE,
    Entry,
    HubSide,
    base_of,
    current_base,
    refused,
    stands,
    waiting_on,
)
from memoryhub.files.sync.lines import unwrapped
from memoryhub.memories.admission import Hold
from memoryhub.memories.editing import edit_memory
from memoryhub.memories.remembering import Remembered, candidate_for, remember_all
from memoryhub.memories.screening import screen
from memoryhub.memories.twins import live_with_keys
from memoryhub.models import Memory, Proposal
from memoryhub.schemas import MemoryChanges, MemoryDraft, parse
from memoryhub.schemas.sync import Base, Outcome, PresentLine, Step, SyncDraft, Synced
from memoryhub.vocabulary import ProposalKind, ProposalStatus, Source, Status


def reconcile(request: SyncDraft, *, actor: Actor) -> Synced:
    access.require_writer(actor)
    if sum(line.memory is not None and line.base is None for line in request.lines) > limits.BATCH_ITEMS:
        raise TooLarge(_("A sync takes at most %(most)d new lines at a time.") % {"most": limits.BATCH_ITEMS})
    screen({"path": sorted({line.path for line in request.lines})}, actor=actor)
    if not request.dry_run:
        return _reconcile(request, actor)
    with locked(actor.workspace):
        answer = _reconcile(request, actor)
        transaction.set_rollback(True)
    return answer


def _reconcile(request: SyncDraft, actor: Actor) -> Synced:
    entries = [_entry_for(line, actor) for line in request.lines]
    folder, is_clone = request.folder, False
    if not folder:
        keys, paths = [one.key for one in entries if one.key], {line.path for line in request.lines}
        folder, is_clone = folder_for(keys, paths, repository=request.repository, actor=actor)
    side = HubSide(folder, actor)
    known = {one.base.id for one in request.missing} | {line.base.id for line in request.lines if line.base}
    recognise(side, entries, request.missing)
    if is_clone and len(entries) < limits.BATCH_ITEMS:
        recognise_edits(side, entries)
    side.uses.update(entry.base.id for entry in entries if entry.base)
    side.load(known | side.uses.keys())
    for entry in entries:
        if entry.base and not entry.outcome:
            entry.outcome = _merge(side, entry, entry.base)
    _write(side, [entry for entry in entries if not entry.outcome])
    missing = settle(side, request.missing)
    note_places(side, entries)
    lines = [entry.outcome for entry in entries if entry.outcome]
    return Synced(folder=folder, is_clone=is_clone, lines=lines, missing=missing)


def _entry_for(line: PresentLine, actor: Actor) -> Entry:
    entry = Entry(line, line.base, line.changed)
    if line.memory is None and line.base and not line.changed:
        return entry
    try:
        origin = {"source": Source.DOCUMENT, "source_ref": f"{line.path}:{line.number}", "replaces": []}
        entry.draft = parse(MemoryDraft, {**(line.memory or {}), **origin})
        entry.key = candidate_for(actor, entry.draft).repeat_key
    except OF_ONE_LINE as refusal:
        entry.outcome = refused(refusal) if line.changed or not line.base else None
    return entry


def _merge(side: HubSide, entry: Entry, base: Base) -> Outcome | None:
    """None leaves it to be written as a new memory."""
    if not (memory := side.memories.get(base.id)):
        return Outcome(step=Step.FORGET)
    try:
        outcome = _edit(side, entry, memory, base) if entry.changed else side.follow(memory, base)
    except OF_ONE_LINE as refusal:
        return refused(refusal)
    if entry.line.request and not (outcome and outcome.request == entry.line.request):
        side.withdraw(entry.line.request, memory)
    return outcome


def _edit(side: HubSide, entry: Entry, memory: Memory, base: Base) -> Outcome | None:
    assert entry.draft
    if memory.erased_at:
        raise Invalid(_("Its memory was erased, and the line has changed since. Take it out by hand."))
    wanted = {name: getattr(entry.draft, name) for name in entry.changed}
    if outcome := _if_seen_before(side, entry, memory, base, wanted):
        return outcome
    if not stands(memory) and memory.current_status not in (Status.PENDING, Status.EXPIRED):
        if (heir := side.heir_of(memory)) and _says(heir.content(), entry, wanted):
            return Outcome(step=Step.NONE, base=current_base(heir))
        entry.both_changed = True
        return None
    has_twin = any(twin != memory for twin in live_with_keys(side.actor.workspace, [entry.key]))
    if side.uses[memory.id] > 1 or memory.id in side.shared or has_twin:
        side.uses[memory.id] -= 1
        return None
    wanted |= {"source": Source.DOCUMENT, "source_ref": entry.draft.source_ref} if "text" in wanted else {}
    changes = MemoryChanges(version=memory.version, **wanted)
    if entry.both_changed or base.digest != current_base(memory).digest:
        return side.ask_about(memory, changes)
    changed = edit_memory(memory.id, changes, actor=side.actor)
    if changed.held_as:
        return waiting_on(changed.held_as)
    return Outcome(
        step=Step.HELD if memory.status == Status.PENDING else Step.UPDATED, base=current_base(changed.memory)
    )


def _if_seen_before(side: HubSide, entry: Entry, memory: Memory, base: Base, wanted: dict[str, Any]) -> Outcome | None:
    """The same change may have come from another clone, or from this one before a crash or a review."""
    for version in memory.versions.filter(number__gte=min(base.version + 1, memory.version)).order_by("-number"):
        if _says(version.content(), entry, wanted, any_heading=version.number > base.version):
            return side.follow(memory, base_of(memory.id, version.number, version))
    for proposal in side.requests(memory, Hold.EDIT, since=base):
        if _says(to_jsonable_python(memory.content()) | proposal.details.get("changes", {}), entry, wanted):
            if proposal.status in DECIDED:
                outcome = side.follow(memory, base, overrules=True)
                return outcome.model_copy(update={"is_rejection": proposal.status == ProposalStatus.REJECTED})
            return waiting_on(proposal)
    return None


def _write(side: HubSide, entries: Sequence[Entry]) -> None:
    for is_held in (False, True):
        group = [entry for entry in entries if is_held == (entry.both_changed or entry.line.needs_review)]
        for batch in batched(group, limits.BATCH_ITEMS):
            for entry, result in zip(batch, _remember(side, batch, is_held=is_held), strict=True):
                entry.outcome = refused(result) if isinstance(result, Refusal) else _written(side, entry, result)


def _remember(side: HubSide, entries: Sequence[Entry], *, is_held: bool) -> list[Remembered | Refusal]:
    try:
        return remember_all([one.draft for one in entries if one.draft], actor=side.actor, as_suggestions=is_held)
    except TooMany as refusal:
        # Only the lines that find no room in the inbox need to wait.
        if len(entries) == 1:
            return [refusal]
        half = len(entries) // 2
        return _remember(side, entries[:half], is_held=is_held) + _remember(side, entries[half:], is_held=is_held)


def _written(side: HubSide, entry: Entry, result: Remembered) -> Outcome:
    memory = result.memory
    side.uses[memory.id] += 1
    if not result.created:
        return side.follow(memory, current_base(memory))
    if entry.both_changed:
        with locked(side.actor.workspace):
            for proposal in Proposal.objects.open().filter(kind=ProposalKind.ADMIT, items__memory=memory):
                side.mark(proposal)
        return Outcome(step=Step.CONFLICT, base=current_base(memory))
    return Outcome(step=Step.HELD if memory.status == Status.PENDING else Step.CREATED, base=current_base(memory))


def _says(content: dict[str, Any], entry: Entry, wanted: dict[str, Any], *, any_heading: bool = False) -> bool:
    """A reviewer may have written the text without its headings."""
    assert entry.draft
    is_worded_so = unwrapped(content["text"]) in (unwrapped(entry.draft.text), unwrapped(entry.words))
    is_worded_so |= any_heading and content["text"].endswith(f": {entry.words}")
    rest = {name: value for name, value in wanted.items() if name != "text"}
    return (is_worded_so or "text" not in wanted) and to_jsonable_python(rest) == to_jsonable_python(
        {name: content[name] for name in rest}
    )
