"""What becomes of words that are written again: they count for the memory that already says them."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic_core import to_jsonable_python

from memoryhub.conflicts.candidates import closest_clauses
from memoryhub.conflicts.claims import can_meet
from memoryhub.conflicts.grouping import pairs_from, propose_pairs, weighed
from memoryhub.conflicts.verdicts import Relation, Verdict, odds_of
from memoryhub.core.access import Actor
from memoryhub.errors import Invalid
from memoryhub.memories import admission
from memoryhub.memories.admission import SET_ASIDE, Hold
from memoryhub.memories.twins import with_keys
from memoryhub.memories.usage import was_recalled
from memoryhub.memories.validity import check_period
from memoryhub.memories.writing import Write, writing
from memoryhub.models import Memory, Signal
from memoryhub.models.memories import expired_unused
from memoryhub.proposals import close_proposals
from memoryhub.schemas import MemoryChanges, parse
from memoryhub.scoring.evidence import same_name
from memoryhub.vocabulary import LIVE_STATUSES, TRUST_SIGNALS, Event, Method, ProposalStatus, SignalKind, Source, Status

ADDABLE = frozenset(
    {"expires_at", "tags", "metadata", "valid_from", "valid_until", "basis", "arc", "lesson", "question"}
)
# After these, the same words make a new memory.
FORGOTTEN = (Status.EXPIRED, Status.DELETED)
# The confidence that a claim which has returned conflicts with its successor.
RETURNED = 0.9


def known_by_key(actor: Actor, keys: Iterable[str]) -> dict[str, Memory]:
    """For each key that has one, the memory that a repeat should return."""
    twins = with_keys(actor.workspace, keys)
    loaded = {twin.id: twin for twin in twins}
    known = {}
    for twin in sorted(twins, key=lambda twin: (twin.current_status in LIVE_STATUSES, twin.updated_at)):
        survivor = _survivor(twin, loaded)
        if survivor.current_status not in (*FORGOTTEN, Status.MERGED):
            known[twin.repeat_key] = survivor
    return known


def _survivor(memory: Memory, loaded: dict[UUID, Memory]) -> Memory:
    passed = {memory.id}
    # Rollbacks can leave two memories each merged into the other.
    while memory.status == Status.MERGED and (successor_id := memory.successor_id) and successor_id not in passed:
        passed.add(successor_id)
        if successor_id not in loaded:
            loaded[successor_id] = Memory.objects.get(pk=successor_id)
        if not _still_stands_for(loaded[successor_id], memory):
            break
        memory = loaded[successor_id]
    return memory


def _still_stands_for(survivor: Memory, merged: Memory) -> bool:
    """Once corrected or moved, a survivor no longer says what was merged into it."""
    at_the_merge = survivor.versions.filter(changeset__versions__memory=merged).order_by("number").last()
    return at_the_merge is not None and at_the_merge.key() == survivor.repeat_key


def has_returned(memory: Memory, repeat: Memory, *, replaces: Collection[UUID]) -> bool:
    """A superseded claim that is observed again may be true again, so it becomes a new memory.

    A guess, or a document, is only an echo unless it names a new source, another period or what it replaces.
    """
    if memory.status != Status.SUPERSEDED or (memory.is_standing and memory.overlaps(repeat)):
        return False
    is_echo = repeat.source in (Source.INFERRED, Source.DOCUMENT) and repeat.reference in ("", memory.reference)
    if repeat.observed_at > memory.updated_at and not is_echo:
        return True
    names_a_period = bool(repeat.valid_from or repeat.valid_until) and not memory.overlaps(repeat)
    if not (names_a_period or replaces):
        return False
    if admission.replacing_agents([memory]):
        return True
    # A person set it aside. What they called wrong stays so, and the rest returns only against what they chose.
    return not memory.was_never_true and (names_a_period or _last_successor(memory).id in replaces)


def is_another_period(memory: Memory, repeat: Memory) -> bool:
    """Whether one memory for both would fill a gap, or let history end what is known to have held since."""
    carries_on = memory.valid_until is not None and repeat.known_start == memory.valid_until
    if memory.status not in LIVE_STATUSES or carries_on:
        return False
    if not memory.overlaps(repeat):
        return True
    has_own_start = repeat.valid_from not in (None, memory.known_start)
    ended_before = repeat.valid_until is not None and repeat.valid_until <= memory.observed_at
    return has_own_start and ended_before and not memory.has_ended(memory.observed_at)


def same_history(repeat: Memory, unsaved: Sequence[Memory]) -> Memory | None:
    """The memory that stepped aside with these words and this very period."""
    if repeat.valid_until is None:
        return None
    stored = list(Memory.objects.filter(repeat_key=repeat.repeat_key, valid_until=repeat.valid_until))
    unused = expired_unused(stored)
    said = attrgetter("workspace_id", "repeat_key", "known_start", "valid_until")
    aside = (one for one in (*stored, *unsaved) if one.status == Status.EXPIRED and one.id not in unused)
    return next((one for one in aside if said(one) == said(repeat)), None)


def _last_successor(memory: Memory) -> Memory:
    passed = set()
    while memory.status in (Status.SUPERSEDED, Status.MERGED) and memory.successor_id and memory.id not in passed:
        passed.add(memory.id)
        memory = Memory.objects.get(pk=memory.successor_id)
    return memory


def dispute_successor(memory: Memory, superseded: Memory) -> None:
    """The two were found to conflict once, so no judge is needed."""
    rival = _last_successor(superseded)
    if can_meet(memory, rival) and memory.overlaps(rival) and (found := closest_clauses(memory.text, rival.text)):
        verdict = Verdict(Relation.CONFLICT, *found, odds_of(RETURNED))
        pairs = list(pairs_from(verdict, Method.RETURNED, memory, [rival]))
        propose_pairs(memory.workspace, weighed(memory.workspace, pairs))


def note_repeats(write: Write, memory: Memory, repeats: Sequence[Memory]) -> None:
    """Keeps all that they add: new sources as signals, and the rest as one edit. `Invalid` means none was kept."""
    actor = write.actor
    is_echo = actor.is_agent and was_recalled(memory, by=actor.name, before=timezone.now())
    earlier = memory.signals.standing().filter(kind__in=(*TRUST_SIGNALS, SignalKind.ECHOED), claim=memory.claim())
    known = {(memory.voice, memory.source, same_name(memory.reference))}
    known |= {(one.voice, one.source, same_name(one.source_ref)) for one in earlier}
    references = {reference for _voice, _source, reference in known}
    signals = []
    for signal in (_as_signal(actor, memory, repeat, is_echo=is_echo) for repeat in repeats):
        told = (signal.voice, signal.source, same_name(signal.source_ref))
        if told not in known:
            known.add(told)
            signals.append(signal)
    if memory.status not in SET_ASIDE:
        _add(actor, memory, _additions(memory, repeats, is_echo=is_echo))
    if signals:
        write.signal(signals)
    if (
        memory.status in SET_ASIDE
        and not memory.is_standing
        and any(_is_told_again(repeat, references) for repeat in repeats)
    ):
        admission.ask_once(actor, memory, Hold.RESTATED)


def _as_signal(actor: Actor, memory: Memory, repeat: Memory, *, is_echo: bool) -> Signal:
    kind = SignalKind.CONFIRMED if repeat.source == Source.CONFIRMED else SignalKind.CORROBORATED
    return Signal.about(
        memory,
        SignalKind.ECHOED if is_echo else kind,
        Source(repeat.source),
        source_ref=repeat.reference,
        conversation_id=repeat.conversation_id,
        at=min(repeat.observed_at, timezone.now()),
        **actor.stamp(),
    )


def _is_told_again(repeat: Memory, references: set[str]) -> bool:
    if repeat.reference:
        return same_name(repeat.reference) not in references
    return repeat.source in (Source.STATED, Source.CONFIRMED)


def _additions(memory: Memory, repeats: Sequence[Memory], *, is_echo: bool) -> dict[str, Any]:
    """Of two values the newer wins, and the history keeps the other. So do the later expiry and the earlier start."""
    # An agent that writes back what it has just recalled does not mean to make it permanent.
    expiries = [one.expires_at for one in (memory, *repeats) if one.expires_at or one is memory or not is_echo]
    content = memory.content()
    wanted = {
        "expires_at": max(filter(None, expiries)) if all(expiries) else None,
        "tags": list(dict.fromkeys(tag for one in (memory, *repeats) for tag in one.tags)),
        "metadata": {name: value for one in (memory, *repeats) for name, value in one.metadata.items()},
    }
    for name in ("basis", "arc", "valid_until"):
        wanted[name] = next(filter(None, (getattr(one, name) for one in reversed(repeats))), content[name])
    start = min(filter(None, (one.valid_from for one in repeats)), default=None)
    if start and (memory.known_start is None or start < memory.known_start):
        wanted["valid_from"] = start
    if memory.valid_until and any(_holds_after(one, memory.valid_until) for one in repeats):
        wanted["valid_until"] = None
    for name in ("lesson", "question"):
        wanted[name] = _pooled([content[name], *(getattr(one, name) for one in repeats)])
    return {name: value for name, value in wanted.items() if value != content[name]}


def _holds_after(repeat: Memory, moment: datetime) -> bool:
    return repeat.valid_until is None and max(repeat.holds_from, repeat.observed_at) >= moment


def _pooled(details: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """A lesson keeps its stage, since a repeat that names none has the default."""
    pooled = dict(details[0])
    for name, value in (item for one in details[1:] for item in one.items() if item[1] and item[0] != "stage"):
        pooled[name] = list(dict.fromkeys([*pooled.get(name, ()), *value])) if isinstance(value, list) else value
    return pooled


def _ask(actor: Actor, memory: Memory, changes: dict[str, Any]) -> None:
    """All that an agent's repeats add to one memory waits on one proposal."""
    waiting = actor.workspace.proposals.open().filter(rule=Hold.EDIT, details__by=actor.name, items__memory=memory)
    earlier = [proposal for proposal in waiting if proposal.details["changes"].keys() <= ADDABLE]
    for asked in (proposal.details["changes"] for proposal in earlier):
        pooled = {
            "tags": list(dict.fromkeys([*asked.get("tags", ()), *changes.get("tags", ())])),
            "metadata": asked.get("metadata", {}) | changes.get("metadata", {}),
        }
        changes = asked | changes | {name: value for name, value in pooled.items() if value}
    _check_room(memory, changes)
    if [proposal.details["changes"] for proposal in earlier] != [to_jsonable_python(changes)]:
        close_proposals(earlier, ProposalStatus.STALE)
        admission.ask_once(actor, memory, Hold.EDIT, changes)


def _check_room(memory: Memory, changes: dict[str, Any]) -> None:
    try:
        check_period(memory.content() | parse(MemoryChanges, {"version": memory.version, **changes}).given())
    except Invalid as fault:
        message = _("This repeats memory %(id)s, which has no room for what it adds. %(fault)s")
        raise Invalid(message % {"id": memory.id, "fault": fault}) from None


def _add(actor: Actor, memory: Memory, changes: dict[str, Any]) -> None:
    if not changes:
        return
    _check_room(memory, changes)
    if admission.holds_change(actor, memory, changes):
        _ask(actor, memory, changes)
        return
    with writing(actor, Event.MEMORY_EDITED) as edit:
        edit.make_undoable(removals=int(admission.takes_away(actor, memory, changes)))
        edit.revise(memory, **changes)
