"""A small withdrawal is made at once. A worker makes a large one in chunks, between which others can write."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.backups.creating import safeguard
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.jobs import enqueue
from memoryhub.core.locks import locked
from memoryhub.core.long_jobs import member_who_asked, stopping_if_refused, work_through
from memoryhub.core.paging import Page, page_of
from memoryhub.errors import Invalid, NotFound, Outdated
from memoryhub.memories.writing import writing
from memoryhub.models import Backup, Changeset, Withdrawal
from memoryhub.schemas.administration import WithdrawalTarget
from memoryhub.vocabulary import Event, JobKind
from memoryhub.withdrawals.plans import plan_withdrawal
from memoryhub.withdrawals.sources import identify, trail_of
from memoryhub.withdrawals.tasks import CHUNK, Task, TaskChunk, first_chunk, tasks_of

State = Withdrawal.State
PROGRESS = ("state", "position", "total", "skipped", "undone_by", "error")


def withdraw(target: WithdrawalTarget, *, previewed: str, actor: Actor) -> Withdrawal:
    """`previewed` is the `digest` of the plan that was seen."""
    is_large = trail_of(actor, target).is_longer_than(CHUNK)
    with locked(actor.workspace):
        withdrawal = actor.workspace.withdrawals.create(
            target=target.model_dump(mode="json", exclude={"digest"}, exclude_defaults=True),
            source=identify(actor, target).model_dump(mode="json", exclude_defaults=True),
            digest=previewed,
            **actor.stamp(),
        )
        if is_large:
            # Even its plan would keep other writers waiting.
            enqueue(JobKind.WITHDRAW, str(withdrawal.id))
        else:
            _begin(withdrawal, _tasks_as_previewed(withdrawal, actor))
            _set_going(withdrawal, actor)
    return withdrawal


def undo_withdrawal(withdrawal_id: UUID, *, actor: Actor) -> Withdrawal:
    """Also stops one that is under way. A memory that has changed since stays as it is."""
    with locked(actor.workspace):
        withdrawal = get_withdrawal(actor, withdrawal_id)
        if not withdrawal.can_be_undone:
            raise Outdated(_("There is nothing to undo."))
        Changeset.objects.filter(batch_id=withdrawal.id, undone_at=None).update(undone_at=timezone.now())
        withdrawal.state, withdrawal.undone_by, withdrawal.skipped, withdrawal.error = State.UNDOING, actor.name, 0, ""
        _save_without_words(withdrawal)
        _set_going(withdrawal, actor)
    return withdrawal


def run_withdrawal_job(key: str) -> None:
    withdrawal = Withdrawal.objects.select_related("workspace").get(pk=key)
    with stopping_if_refused(withdrawal, _stop):
        if withdrawal.state == State.CHECKING:
            _check(withdrawal)
        if withdrawal.state == State.WITHDRAWING and withdrawal.position == 0:
            safeguard(author=member_who_asked(withdrawal), trigger=Backup.Trigger.BEFORE_BULK_CHANGE)
        work_through(withdrawal, advance, progress=PROGRESS)


def _check(withdrawal: Withdrawal) -> None:
    tasks = _tasks_as_previewed(withdrawal, member_who_asked(withdrawal))
    with locked(withdrawal.workspace):
        withdrawal.refresh_from_db()
        if withdrawal.state == State.CHECKING:
            _begin(withdrawal, tasks)


def _tasks_as_previewed(withdrawal: Withdrawal, actor: Actor) -> list[Task]:
    plan = plan_withdrawal(actor, WithdrawalTarget.model_validate(withdrawal.target))
    if plan.digest != withdrawal.digest:
        raise Outdated(_("Memories have changed since the preview. Look at it again."))
    if plan.is_empty:
        raise Invalid(_("There is nothing to withdraw."))
    return tasks_of(plan)


def _begin(withdrawal: Withdrawal, tasks: Sequence[Task]) -> None:
    withdrawal.state, withdrawal.tasks, withdrawal.total = State.WITHDRAWING, tasks, len(tasks)
    _save_without_words(withdrawal, "tasks")


def _set_going(withdrawal: Withdrawal, actor: Actor) -> None:
    if withdrawal.total <= CHUNK and len(first_chunk(withdrawal.tasks)) == withdrawal.total:
        advance(withdrawal, actor)
    else:
        enqueue(JobKind.WITHDRAW, str(withdrawal.id))


def advance(withdrawal: Withdrawal, actor: Actor) -> None:
    """By one chunk."""
    position = withdrawal.position
    if withdrawal.state == State.UNDOING:
        tasks = first_chunk(reversed(withdrawal.tasks[max(position - CHUNK, 0) : position]))
        with writing(actor, Event.CHANGE_UNDONE) as write:
            withdrawal.skipped += TaskChunk(write, withdrawal.id, tasks).take_back()
        withdrawal.position -= len(tasks)
        withdrawal.state = State.UNDOING if withdrawal.position else State.UNDONE
    else:
        tasks = first_chunk(withdrawal.tasks[position : position + CHUNK])
        with writing(actor, Event.SOURCE_WITHDRAWN) as write:
            withdrawal.skipped += TaskChunk(write, withdrawal.id, tasks).carry_out()
        withdrawal.position += len(tasks)
        withdrawal.state = State.WITHDRAWING if withdrawal.position < withdrawal.total else State.WITHDRAWN
        if withdrawal.state == State.WITHDRAWN:
            # Every backup so far has the source's words in use, and a lost machine would come back with them.
            enqueue(JobKind.BACKUP)
    withdrawal.save(update_fields=PROGRESS)


def _stop(withdrawal: Withdrawal) -> None:
    withdrawal.state = State.STOPPED
    _save_without_words(withdrawal)


def _save_without_words(withdrawal: Withdrawal, *fields: str) -> None:
    withdrawal.target.pop("source_ref", None)
    withdrawal.save(update_fields=["target", *PROGRESS, *fields])


def list_withdrawals(actor: Actor, *, cursor: UUID | None, limit: int) -> Page[Withdrawal]:
    return page_of(_visible(actor), cursor=cursor, limit=limit, newest_first=True)


def get_withdrawal(actor: Actor, withdrawal_id: UUID) -> Withdrawal:
    if withdrawal := _visible(actor).filter(pk=withdrawal_id).first():
        return withdrawal
    raise NotFound(_("No such withdrawal."))


def _visible(actor: Actor) -> QuerySet[Withdrawal]:
    access.require_admin(actor)
    return actor.workspace.withdrawals.defer("tasks")
