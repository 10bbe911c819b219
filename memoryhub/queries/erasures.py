"""What has been erased, and where a copy may remain."""

from uuid import UUID

from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Backup, Erasure, Job
from memoryhub.queries.paging import Page, page_of
from memoryhub.vocabulary import JobKind

MAY_BE_IN_THE_BUCKET = (Backup.Copy.VERIFIED, Backup.Copy.FAILED)


def list_erasures(actor: Actor, *, cursor: UUID | None, limit: int) -> Page[Erasure]:
    access.require_admin(actor)
    return page_of(actor.workspace.erasures.all(), cursor=cursor, limit=limit, newest_first=True)


def get_erasure(actor: Actor, erasure_id: UUID) -> Erasure:
    access.require_admin(actor)
    if erasure := actor.workspace.erasures.filter(pk=erasure_id).first():
        return erasure
    raise NotFound(_("No such erasure."))


def backups_with_erased_content(erasure: Erasure | None = None) -> list[Backup]:
    """Those that were made while the content existed and have not been rewritten since, newest first."""
    erasures = Erasure.objects.filter(pk=erasure.pk) if erasure else Erasure.objects.all()
    missed = erasures.filter(since__lte=OuterRef("snapshot_at"), created_at__gt=OuterRef("clean_until"))
    backups = Backup.objects.annotate(clean_until=Coalesce("erased_until", "snapshot_at"))
    holders = backups.filter(Exists(missed), state=Backup.State.VERIFIED)
    return [backup for backup in holders if backup.has_file or backup.copy_state in MAY_BE_IN_THE_BUCKET]


def is_rewriting() -> bool:
    return Job.objects.filter(kind=JobKind.REWRITE, state__in=(Job.State.QUEUED, Job.State.RUNNING)).exists()
