"""A small withdrawal is made at once. A worker makes a large one in stretches, between which others can write."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.access import Actor
from memoryhub.actions.backups import safeguard
from memoryhub.actions.jobs import enqueue
from memoryhub.actions.locking import locked
from memoryhub.actions.resuming import member_who_asked, stopping_if_refused, work_through
from memoryhub.actions.withdrawing.stretches import Stretch
from memoryhub.actions.withdrawing.tasks import STRETCH, Task, first_stretch, tasks_of
from memoryhub.actions.writing import writing
from memoryhub.drafts.withdrawing import WithdrawalTarget
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Backup, Changeset, Withdrawal
from memoryhub.queries.withdrawals import get_withdrawal, plan_withdrawal, trail_of
from memoryhub.vocabulary import Event, JobKind

State = Withdrawal.State
PROGRESS = ("state", "position", "total", "skipped", "undone_by", "error")


def withdraw(target: WithdrawalTarget, *, previewed: str, actor: Actor) -> Withdrawal:
    """`previewed` is the `digest` of the plan that was seen."""
    is_large = trail_of(actor, target).is_longer_than(STRETCH)
    with locked(actor.workspace):
        withdrawal = actor.workspace.withdrawals.create(
            target=target.model_dump(mode="json", exclude={"digest"}, exclude_defaults=True),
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
        work_through(withdrawal, _advance, progress=PROGRESS)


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
    if withdrawal.total <= STRETCH and len(first_stretch(withdrawal.tasks)) == withdrawal.total:
        _advance(withdrawal, actor)
    else:
        enqueue(JobKind.WITHDRAW, str(withdrawal.id))


def _advance(withdrawal: Withdrawal, actor: Actor) -> None:
    position = withdrawal.position
    if withdrawal.state == State.UNDOING:
        tasks = first_stretch(reversed(withdrawal.tasks[max(position - STRETCH, 0) : position]))
        with writing(actor, Event.CHANGE_UNDONE) as write:
            withdrawal.skipped += Stretch(write, withdrawal.id, tasks).take_back()
        withdrawal.position -= len(tasks)
        withdrawal.state = State.UNDOING if withdrawal.position else State.UNDONE
    else:
        tasks = first_stretch(withdrawal.tasks[position : position + STRETCH])
        with writing(actor, Event.SOURCE_WITHDRAWN) as write:
            withdrawal.skipped += Stretch(write, withdrawal.id, tasks).carry_out()
        withdrawal.position += len(tasks)
        withdrawal.state = State.WITHDRAWING if withdrawal.position < withdrawal.total else State.WITHDRAWN
    withdrawal.save(update_fields=PROGRESS)


def _stop(withdrawal: Withdrawal) -> None:
    withdrawal.state = State.STOPPED
    _save_without_words(withdrawal)


def _save_without_words(withdrawal: Withdrawal, *fields: str) -> None:
    withdrawal.target.pop("source_ref", None)
    withdrawal.save(update_fields=["target", *PROGRESS, *fields])
