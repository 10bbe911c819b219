"""A restore from the browser: a job previews it, the owner confirms it, and a job carries it out."""

from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.backups.catalogue import get_backup
from memoryhub.backups.downloads import record_upload
from memoryhub.backups.file import open_backup
from memoryhub.core import jobs
from memoryhub.core.access import Author
from memoryhub.core.process_flags import RESTORE_JOB
from memoryhub.errors import NotFound, Outdated, Refusal
from memoryhub.models import Backup, Restore, SetupLink, User
from memoryhub.models.accounts import digest_of_secret
from memoryhub.restoring.comparing import preview_restore
from memoryhub.restoring.installation import Restoration, restore_backup
from memoryhub.restoring.preview import EVERYTHING, Part, Preview
from memoryhub.restoring.uploads import Upload, adopt_key_of, discard_upload, store_upload
from memoryhub.vocabulary import ActorKind, JobKind

# Workers that come back hours later must not carry out what everyone has given up on.
START_WITHIN = timedelta(minutes=30)
KEEP_FOR = timedelta(days=30)
RECENT = 5
FIRST_RUN = Author(kind=ActorKind.SYSTEM, name="first-run link")


def request_preview(file_name: str, part: Part, *, author: Author) -> Restore:
    """The file is one in the backup folder."""
    return _queue(Restore(file_name=file_name, **author.stamp()), part)


def upload_for_preview(upload: Upload, part: Part, *, author: Author) -> Restore:
    restore = Restore(file_name=upload.name, is_uploaded=True, **author.stamp())
    store_upload(restore, upload)
    return _queue(restore, part)


@transaction.atomic
def _queue(restore: Restore, part: Part) -> Restore:
    Restore.objects.filter(created_at__lt=timezone.now() - KEEP_FOR).delete()
    restore.workspace, restore.memory_id = part.workspace, part.memory_id
    restore.save()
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
    with RESTORE_JOB.raised():
        # With the flag in our hands, whatever claims to be at work is dead.
        Restore.objects.filter(state__in=Restore.AT_WORK).update(state=Restore.State.FAILED, error=interruption())
        restore = Restore.objects.filter(pk=key).first()
        if restore is None or not restore.is_busy:
            return
        is_confirmed = restore.state == Restore.State.CONFIRMED
        _update(restore, state=Restore.State.RESTORING if is_confirmed else Restore.State.PREVIEWING)
        try:
            if restore.is_uploaded and not restore.path.exists():
                raise Outdated(_("The upload was discarded, after an erasure or a long wait. Upload it again."))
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
    with open_backup(restore.path) as archive:
        if archive.manifest.snapshot_at != preview.snapshot_at:
            raise Outdated(_("The file has been replaced by another backup since the preview."))
    author = Author(kind=ActorKind(restore.actor_kind), name=restore.actor_name)
    restore_backup(
        author=author,
        path=restore.path,
        part=preview.part,
        overwrite_newer=True,
        progress=RESTORE_JOB.show,
        before_commit=partial(_note_success, restore, author),
    )
    discard_upload(restore)


def _note_success(restore: Restore, author: Author, restoration: Restoration) -> None:
    """In the restore's own transaction, so that a run that is not done has changed nothing."""
    if restore.is_uploaded:
        record_upload(restore.file_name, snapshot_at=restoration.manifest.snapshot_at, author=author)
        if _preview_of(restore).part == EVERYTHING:
            adopt_key_of(restore)
    _update(
        restore,
        state=Restore.State.DONE,
        safety_backup_id=restoration.safety_backup and restoration.safety_backup.id,
        changeset_id=restoration.changeset and restoration.changeset.id,
    )


def _fail(restore: Restore, error: str) -> None:
    Restore.objects.filter(pk=restore.pk, state__in=Restore.AT_WORK).update(state=Restore.State.FAILED, error=error)
    discard_upload(restore)


def _preview_of(restore: Restore) -> Preview:
    return Preview.model_validate(restore.preview)


def _update(restore: Restore, **fields: object) -> None:
    Restore.objects.filter(pk=restore.pk).update(**fields)


def get_restore(restore_id: UUID) -> Restore:
    restore = Restore.objects.filter(pk=restore_id).first()
    if restore is None:
        raise NotFound(_("No such restore."))
    return _as_it_stands(restore)


def first_run_restore(restore_id: UUID, secret: str) -> Restore | None:
    """The restore brings an owner, so the link that began it goes on showing it until that owner has a way in."""
    owners = User.objects.filter(is_superuser=True)
    is_claimed = any(owner.has_usable_password() or owner.last_login for owner in owners)
    if is_claimed or not SetupLink.objects.filter(digest=digest_of_secret(secret)).exists():
        return None
    restore = Restore.objects.filter(pk=restore_id, actor_kind=FIRST_RUN.kind, actor_name=FIRST_RUN.name).first()
    return restore and _as_it_stands(restore)


def recent_restores() -> list[Restore]:
    return [_as_it_stands(restore) for restore in Restore.objects.exclude(confirmed_at=None)[:RECENT]]


def stage_of(restore: Restore) -> Restore.Stage | None:
    if restore.state not in Restore.AT_WORK:
        return None
    note = RESTORE_JOB.note()
    return Restore.Stage(note) if note in Restore.Stage.values else Restore.Stage.VERIFYING


def restorable_backup(backup_id: UUID) -> Backup:
    backup = get_backup(backup_id)
    if not backup.has_file:
        raise NotFound(_("The file %(name)s is not in the backup folder.") % {"name": backup.file_name})
    return backup


def interruption() -> str:
    return _("It was interrupted before it finished, and will not start again by itself.")


def _as_it_stands(restore: Restore) -> Restore:
    """A run whose process died reads as failed, whether or not a worker has noticed."""
    if restore.state in Restore.AT_WORK and not RESTORE_JOB.is_raised():
        # It may have ended well between the query and the look at the flag.
        restore.refresh_from_db()
        if restore.state in Restore.AT_WORK:
            restore.state, restore.error = Restore.State.FAILED, interruption()
    return restore
