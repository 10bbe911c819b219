"""Decides many proposals at once, and undoes them at once. One that cannot be decided does not stop the rest."""

from contextlib import suppress
from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.backups import safeguard
from memoryhub.actions.decisions import decide, undo_changeset
from memoryhub.actions.jobs import enqueue
from memoryhub.actions.locking import locked
from memoryhub.actions.resuming import member_who_asked, stopping_if_refused, work_through
from memoryhub.drafts import BatchDraft, Choice
from memoryhub.errors import Invalid, NotFound, Outdated
from memoryhub.models import Backup, Batch, Changeset
from memoryhub.queries.batches import get_batch, open_to_bulk
from memoryhub.vocabulary import JobKind

# So many are done in one turn at the lock. A batch that is no larger needs neither a worker nor a backup.
STEP = 10


def start_batch(draft: BatchDraft, *, actor: Actor) -> Batch:
    access.require_reviewer(actor)
    ids = [str(proposal_id) for proposal_id in dict.fromkeys(draft.proposal_ids)]
    with locked(actor.workspace):
        batch = actor.workspace.batches.create(action=draft.action, proposal_ids=ids, **actor.stamp())
        return _set_going(batch, actor)


def undo_batch(batch_id: UUID, *, actor: Actor) -> Batch:
    """Also stops one that is still deciding, and restarts an undo. A decision whose memories have changed stays."""
    with locked(actor.workspace):
        batch = get_batch(actor, batch_id)
        stands = Changeset.objects.filter(batch_id=batch.id, undone_at=None).exists()
        if not (stands or batch.is_running):
            raise Outdated(_("There is no decision to undo."))
        batch.state, batch.position, batch.undone_by, batch.error = Batch.State.UNDOING, 0, actor.name, ""
        batch.save()
        return _set_going(batch, actor)


def run_batch_job(key: str) -> None:
    batch = Batch.objects.select_related("workspace").get(pk=key)
    with stopping_if_refused(batch, _end):
        if batch.state == Batch.State.DECIDING and batch.position == 0:
            safeguard(author=member_who_asked(batch), trigger=Backup.Trigger.BEFORE_BULK_CHANGE)
        work_through(batch, _take_step, progress=("state", "position", "undone_by", "error"))


def _set_going(batch: Batch, actor: Actor) -> Batch:
    if len(batch.proposal_ids) <= STEP:
        _take_step(batch, actor)
    else:
        enqueue(JobKind.BULK, str(batch.id))
    return batch


def _take_step(batch: Batch, actor: Actor) -> None:
    is_deciding = batch.state == Batch.State.DECIDING
    work = _decide if is_deciding else _undo
    in_order = batch.proposal_ids if is_deciding else batch.proposal_ids[::-1]
    for proposal_id in in_order[batch.position : batch.position + STEP]:
        with suppress(Invalid, NotFound, Outdated):
            work(batch, UUID(proposal_id), actor)
        batch.position += 1
    batch.save(update_fields=["position"])
    if batch.position >= len(in_order):
        _end(batch)


def _decide(batch: Batch, proposal_id: UUID, actor: Actor) -> None:
    if open_to_bulk(access.visible_proposals(actor).filter(pk=proposal_id), batch.action).exists():
        decide(proposal_id, Choice(action=batch.action), actor=actor, batch_id=batch.id)


def _undo(batch: Batch, proposal_id: UUID, actor: Actor) -> None:
    for changeset in Changeset.objects.filter(batch_id=batch.id, decisions__proposal=proposal_id, undone_at=None):
        undo_changeset(changeset.id, actor=actor)


def _end(batch: Batch) -> None:
    batch.state = Batch.State.UNDONE if batch.undone_by else Batch.State.DECIDED
    batch.save(update_fields=["state", "error"])
