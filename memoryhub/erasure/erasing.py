"""An admin's erasures. Each goes into the ledger first, so that neither a crash nor a restore can take it back.

Asked for a second time, each gives the erasure that the first request made.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.jobs import enqueue
from memoryhub.core.locks import locked, on_failure
from memoryhub.core.long_jobs import locked_with_rests
from memoryhub.core.paging import Page, batched, page_of
from memoryhub.core.process_flags import ProcessFlag
from memoryhub.erasure.ledger import Entry, add_to_ledger, entries_in, known_entries, names_user, strike_erasure
from memoryhub.erasure.mentions import with_mentions
from memoryhub.erasure.reach import Reach, cited_conversations, reach_of_memory, reach_of_user, source_turns
from memoryhub.erasure.replay import replay
from memoryhub.erasure.scrubbing import scrub_if_quick
from memoryhub.erasure.steps import Steps
from memoryhub.erasure.targets import targets_of
from memoryhub.errors import Invalid, NotFound, Outdated
from memoryhub.models import AuditEntry, Erasure, Imprint, Workspace
from memoryhub.models.base import Scoped, new_id
from memoryhub.vocabulary import Event, JobKind

# Large erasures take turns, or one would take the lock whenever another rests.
ERASING = ProcessFlag("erasing")
BEFORE_ANY_BACKUP = datetime(1970, 1, 1, tzinfo=UTC)


def erase_memory(
    memory_id: UUID,
    *,
    actor: Actor,
    sources: bool | Collection[UUID] = False,
    mentions: Collection[UUID] = (),
    previewed: str | None = None,
) -> Erasure:
    """`sources` is True for all its source turns, or the ids of some of them and of whole conversations that it cites.

    `mentions` are the ids of what else is to go. `previewed` is the digest of the reach that was seen.
    """
    access.require_admin(actor)
    with locked(actor.workspace):
        if earlier := erasure_of(actor, memory_id):
            return _once_more(actor, earlier, mentions)
        reach = _as_previewed(reach_of_memory(actor, memory_id), previewed)
        return _erase(actor, with_mentions(actor, _with_sources(actor, reach, sources) if sources else reach, mentions))


def erase_conversation(conversation_id: UUID, *, actor: Actor) -> Erasure:
    """Whether it is in the trash, has left it or never was there. Its memories stay."""
    access.require_admin(actor)
    with locked(actor.workspace):
        conversation = access.get_conversation(actor, conversation_id, or_deleted=True)
        if earlier := erasure_of(actor, conversation_id):
            return _once_more(actor, earlier, ())
        return _erase(actor, Reach(conversations=[conversation]))


def erase_user(
    user_id: str,
    *,
    actor: Actor,
    mentions: Collection[UUID] = (),
    previewed: str | None = None,
    is_in_backups: bool = False,
) -> Erasure:
    """Every memory and conversation of the user, what they said of shared memories, and the label itself.

    `is_in_backups` says that backups hold them, whether or not the live data does.
    """
    if not user_id.strip():
        raise Invalid(_("user_id: Name the user to erase."))
    with locked_with_rests(actor.workspace):
        reach = reach_of_user(actor, user_id)
        if earlier := erasure_of_user(actor, user_id, reach, is_in_backups=is_in_backups):
            return _once_more(actor, earlier, mentions)
        if reach.first_stored_at is None and not is_in_backups:
            raise NotFound(_("Nothing is stored about this user."))
        return _erase(actor, with_mentions(actor, _as_previewed(reach, previewed), mentions), user_id=user_id)


def erasure_of(actor: Actor, item_id: UUID) -> Erasure | None:
    """The one that took this memory or conversation, or is taking it."""
    access.require_admin(actor)
    if access.hidden_among(actor, [item_id]):
        return None
    return _latest(actor.workspace, lambda entry: item_id in (*entry.targets.memories, *entry.targets.conversations))


def erasure_of_user(actor: Actor, user_id: str, reach: Reach, *, is_in_backups: bool) -> Erasure | None:
    """The latest one, if it leaves nothing to do."""
    earlier = _latest(actor.workspace, lambda entry: names_user(entry, user_id))
    if earlier is None:
        return None
    if not is_finished(earlier):
        return earlier if all(row.created_at <= earlier.created_at for row in reach.rows) else None
    was_lost_since = is_in_backups and restores_of(actor.workspace).filter(created_at__gt=earlier.created_at).exists()
    return None if reach.first_stored_at or was_lost_since else earlier


def _latest(workspace: Workspace, is_wanted: Callable[[Entry], bool]) -> Erasure | None:
    entry = next(filter(is_wanted, entries_in(workspace)), None)
    return entry.as_erasure() if entry else None


def _once_more(actor: Actor, earlier: Erasure, mentions: Collection[UUID]) -> Erasure:
    """Only mentions that the first request did not name make another erasure."""
    if not is_finished(earlier):
        enqueue(JobKind.SCRUB, str(earlier.id))
    named = {one for ids in earlier.targets.values() if isinstance(ids, list) for one in ids}
    rest = with_mentions(actor, Reach(), [one for one in mentions if str(one) not in named])
    return _erase(actor, rest) if rest.rows else earlier


def _as_previewed(reach: Reach, previewed: str | None) -> Reach:
    if previewed is not None and previewed != reach.digest:
        raise Outdated(_("What would be erased has changed since you looked. Nothing was erased."))
    return reach


def _with_sources(actor: Actor, reach: Reach, sources: bool | Collection[UUID]) -> Reach:
    turns = source_turns(actor.workspace, reach.memories)
    if isinstance(sources, bool):
        return replace(reach, turns=turns)
    conversations = [one for one in cited_conversations(actor.workspace, reach.memories) if one.id in sources]
    turns = [turn for turn in turns if turn.id in sources and turn.conversation not in conversations]
    return replace(reach, conversations=conversations, turns=turns)


def _erase(actor: Actor, reach: Reach, *, user_id: str = "") -> Erasure:
    scoped: list[Scoped] = [*reach.memories, *reach.conversations, *(turn.conversation for turn in reach.turns)]
    for row in scoped:
        access.require_own(actor, row)
    targets = targets_of(actor.workspace, reach, user_id=user_id)
    entry = Entry(
        id=new_id(),
        at=timezone.now(),
        actor_kind=actor.kind,
        actor_name=actor.name,
        workspace=actor.workspace.slug,
        since=_in_backups_since(actor.workspace, reach, targets.records),
        targets=targets,
    )
    add_to_ledger([entry])
    on_failure(partial(strike_erasure, entry))
    steps = Steps(actor, entry, reach)
    if not steps.begin():
        # The request takes the other steps itself. The job is for when it is cut short.
        enqueue(JobKind.SCRUB, str(entry.id))
        transaction.on_commit(lambda: _finish(steps), robust=True)
    transaction.on_commit(scrub_if_quick, robust=True)
    return entry.as_erasure()


def _finish(steps: Steps) -> None:
    """Rests after every step. A replay need not, since it mostly has its database to itself."""
    with ERASING.raised():
        steps.finish(stretch=0)


def _in_backups_since(workspace: Workspace, reach: Reach, records: Collection[str]) -> datetime:
    """The live data cannot date a copy that a restore has dropped, or that left the trash under another id."""
    erased = {row.id for row in reach.rows}
    marks = Imprint.objects.filter(import_id=None).values_list("item_id", flat=True)
    keys = {*records, *(memory.repeat_key for memory in reach.memories)}
    has_emptied_copy = any(set(marks.filter(key__in=batch)) - erased for batch in batched(keys))
    if has_emptied_copy or restores_of(workspace).exists():
        return BEFORE_ANY_BACKUP
    return reach.first_stored_at or BEFORE_ANY_BACKUP


def restores_of(workspace: Workspace) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(Q(workspace=workspace) | Q(workspace=None), event=Event.BACKUP_RESTORED)


def finish_erasure(erasure_id: UUID) -> None:
    with ERASING.raised():
        replay(entry for entry in known_entries() if entry.id == erasure_id)


def is_finished(erasure: Erasure) -> bool:
    return Erasure.objects.filter(pk=erasure.pk).exists()


def list_erasures(actor: Actor, *, cursor: UUID | None, limit: int) -> Page[Erasure]:
    access.require_admin(actor)
    return page_of(actor.workspace.erasures.all(), cursor=cursor, limit=limit, newest_first=True)


def get_erasure(actor: Actor, erasure_id: UUID) -> Erasure:
    """Also one that is still under way."""
    access.require_admin(actor)
    stored = actor.workspace.erasures.filter(pk=erasure_id).first()
    if erasure := stored or _latest(actor.workspace, lambda entry: entry.id == erasure_id):
        return erasure
    raise NotFound(_("No such erasure."))
