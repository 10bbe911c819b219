"""Brings a backup's data into step with the withdrawals that were made, finished or undone after it."""

from collections.abc import Sequence
from copy import copy
from uuid import UUID

from django.utils import timezone

from memoryhub.core.access import Actor
from memoryhub.core.paging import batched
from memoryhub.models import Changeset, Version, Withdrawal, WithdrawnClaim, Workspace
from memoryhub.vocabulary import Event
from memoryhub.withdrawals.plans import plan_along
from memoryhub.withdrawals.sources import trail_taken_by
from memoryhub.withdrawals.tasks import Task, tasks_of
from memoryhub.withdrawals.withdrawing import advance

State = Withdrawal.State


def standing_claims(workspace: Workspace) -> list[WithdrawnClaim]:
    claims = WithdrawnClaim.objects.filter(changeset__workspace=workspace, changeset__undone_at=None)
    return list(claims.select_related("changeset"))


def repeat_withdrawals(latest: Sequence[Withdrawal], claims: Sequence[WithdrawnClaim], *, actor: Actor) -> int:
    """Works on the default database, given what the live one has. Returns how many withdrawals it had missed."""
    saved, live = actor.workspace.withdrawals.in_bulk(), {one.id: one for one in latest}
    missed = 0
    for known in sorted((saved | live).values(), key=lambda one: (one.created_at, one.id)):
        withdrawal = saved.get(known.id) or _as_far_as_here(known, actor.workspace)
        withdrawal.target.pop("source_ref", None)
        if undone_by := withdrawal.undone_by or known.undone_by:
            _undo(withdrawal, undone_by, actor)
        elif _is_behind(withdrawal, known):
            _finish(withdrawal, known.tasks, actor)
            missed += 1
        elif withdrawal.is_running:
            withdrawal.state, withdrawal.error = known.state, known.error
        withdrawal.save()
    _keep_claims(claims, actor)
    return missed


def _as_far_as_here(live: Withdrawal, workspace: Workspace) -> Withdrawal:
    """Backups up to 0012 hold a withdrawal's changes without its record."""
    withdrawal = copy(live)
    if not workspace.changesets.filter(batch_id=live.id).exists():
        withdrawal.tasks, withdrawal.position = [], 0
    withdrawal.workspace, withdrawal.state = workspace, State.WITHDRAWING
    withdrawal.save(force_insert=True)
    return withdrawal


def _is_behind(saved: Withdrawal, live: Withdrawal) -> bool:
    was_refused = live.state == State.STOPPED and not live.position
    return not was_refused and (saved.is_running or (saved.state == State.STOPPED and live.state != State.STOPPED))


def _undo(withdrawal: Withdrawal, undone_by: str, actor: Actor) -> None:
    Changeset.objects.filter(batch_id=withdrawal.id, undone_at=None).update(undone_at=timezone.now())
    withdrawal.undone_by, withdrawal.error = undone_by, ""
    withdrawal.state = State.UNDOING if withdrawal.position else State.UNDONE
    while withdrawal.is_running:
        advance(withdrawal, actor)


def _finish(withdrawal: Withdrawal, live_tasks: Sequence[Task], actor: Actor) -> None:
    """The plan is made anew, since the backup may have more of the source's work, or less."""
    plan = plan_along(trail_taken_by(withdrawal), never_spared={UUID(task["id"]) for task in live_tasks})
    taken = set(Version.objects.filter(changeset__batch_id=withdrawal.id).values_list("memory_id", flat=True))
    left = [task for task in tasks_of(plan) if UUID(task["id"]) not in taken]
    again = {task["id"] for task in left}
    done = [task for task in withdrawal.tasks[: withdrawal.position] if task["id"] not in again]
    withdrawal.tasks, withdrawal.position, withdrawal.total = done + left, len(done), len(done) + len(left)
    withdrawal.state, withdrawal.skipped, withdrawal.error = State.WITHDRAWING if left else State.WITHDRAWN, 0, ""
    while withdrawal.is_running:
        advance(withdrawal, actor)


def _keep_claims(claims: Sequence[WithdrawnClaim], actor: Actor) -> None:
    """Words that the source wrote after the backup are not in it, and a repeat of them must still wait for review."""
    workspace = actor.workspace
    known = {(one.changeset.batch_id, one.claim, one.user_key) for one in standing_claims(workspace)}
    undone = set(workspace.withdrawals.exclude(undone_by="").values_list("id", flat=True))
    missing = [
        one
        for one in claims
        if (one.changeset.batch_id, one.claim, one.user_key) not in known and one.changeset.batch_id not in undone
    ]
    changesets = {
        batch_id: workspace.changesets.create(event=Event.SOURCE_WITHDRAWN, batch_id=batch_id, **actor.stamp())
        for batch_id in {one.changeset.batch_id for one in missing}
    }
    for batch in batched(missing):
        here = workspace.memories.filter(erased_at=None).in_bulk([one.memory_id for one in batch if one.memory_id])
        WithdrawnClaim.objects.bulk_create(
            WithdrawnClaim(
                memory=here.get(one.memory_id),
                changeset=changesets[one.changeset.batch_id],
                claim=one.claim,
                user_key=one.user_key,
            )
            for one in batch
        )
