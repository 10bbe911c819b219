"""A restore from the browser: a job previews it, the owner confirms it, and a job carries it out."""

from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.access import Author
from memoryhub.actions import jobs
from memoryhub.actions.restoring.installation import Restoration, restore_backup
from memoryhub.actions.restoring.preview import preview_restore
from memoryhub.archive import open_archive
from memoryhub.errors import Outdated, Refusal
from memoryhub.models import Restore
from memoryhub.queries.beacons import RESTORE_JOB
from memoryhub.queries.previews import Part, Preview
from memoryhub.queries.restores import interruption
from memoryhub.vocabulary import ActorKind, JobKind

# Workers that come back hours later must not carry out what everyone has given up on.
START_WITHIN = timedelta(minutes=30)
KEEP_FOR = timedelta(days=30)


@transaction.atomic
def request_preview(file_name: str, part: Part, *, author: Author) -> Restore:
    """The file is one in the backup folder."""
    Restore.objects.filter(created_at__lt=timezone.now() - KEEP_FOR).delete()
    restore = Restore.objects.create(
        file_name=file_name, workspace=part.workspace, memory_id=part.memory_id, **author.stamp()
    )
    jobs.enqueue(JobKind.RESTORE, str(restore.id))
    return restore


@transaction.atomic
def confirm_restore(restore: Restore, *, author: Author, warned_of_changes: bool) -> None:
    """Agents may never stop writing, so having been warned once is enough."""
    if restore.state == Restore.State.PREVIEWED and not warned_of_changes and _preview_of(restore).changes_since():
        raise Outdated(_("Nothing was restored: the live data has changed since this page was shown."))
    previewed = Restore.objects.filter(pk=restore.pk, state=Restore.State.PREVIEWED)
    if not previewed.update(state=Restore.State.CONFIRMED, confirmed_at=timezone.now(), **author.stamp()):
        raise Outdated(_("This restore is not waiting to be confirmed."))
    jobs.enqueue(JobKind.RESTORE, str(restore.id))


def run_restore_job(key: str) -> None:
    """Takes the restore's next step. A step that was begun is never taken again."""
    with RESTORE_JOB.lit():
        # With the beacon in our hands, whatever claims to be at work is dead.
        Restore.objects.filter(state__in=Restore.AT_WORK).update(state=Restore.State.FAILED, error=interruption())
        restore = Restore.objects.filter(pk=key).first()
        if restore is None or not restore.is_busy:
            return
        is_confirmed = restore.state == Restore.State.CONFIRMED
        _update(restore, state=Restore.State.RESTORING if is_confirmed else Restore.State.PREVIEWING)
        try:
            (_restore if is_confirmed else _preview)(restore)
        except Refusal as refusal:
            _fail(restore, str(refusal))
        except Exception:
            _fail(restore, _("Something went wrong. The server's log has more."))
            raise


def _preview(restore: Restore) -> None:
    part = Part(workspace=restore.workspace, memory_id=restore.memory_id)
    preview = preview_restore(path=restore.path, part=part, progress=RESTORE_JOB.show)
    _update(restore, state=Restore.State.PREVIEWED, preview=preview.without_words().model_dump(mode="json"))


def _restore(restore: Restore) -> None:
    if restore.confirmed_at and restore.confirmed_at < timezone.now() - START_WITHIN:
        raise Outdated(_("No worker took it up in time. Preview it again."))
    preview = _preview_of(restore)
    with open_archive(restore.path) as archive:
        if archive.manifest.snapshot_at != preview.snapshot_at:
            raise Outdated(_("The file has been replaced by another backup since the preview."))
    restore_backup(
        author=Author(kind=ActorKind(restore.actor_kind), name=restore.actor_name),
        path=restore.path,
        part=preview.part,
        overwrite_newer=True,
        progress=RESTORE_JOB.show,
        before_commit=partial(_note_success, restore),
    )


def _note_success(restore: Restore, restoration: Restoration) -> None:
    """In the restore's own transaction, so that a run that is not done has changed nothing."""
    _update(
        restore,
        state=Restore.State.DONE,
        safety_backup_id=restoration.safety_backup and restoration.safety_backup.id,
        changeset_id=restoration.changeset and restoration.changeset.id,
    )


def _fail(restore: Restore, error: str) -> None:
    Restore.objects.filter(pk=restore.pk, state__in=Restore.AT_WORK).update(state=Restore.State.FAILED, error=error)


def _preview_of(restore: Restore) -> Preview:
    return Preview.model_validate(restore.preview)


def _update(restore: Restore, **fields: object) -> None:
    Restore.objects.filter(pk=restore.pk).update(**fields)
