"""Which backups still hold erased words."""

from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce

from memoryhub.models import Backup, Erasure


def backups_with_erased_content(erasure: Erasure | None = None) -> list[Backup]:
    """Those that were made while the content existed and have not been rewritten since, newest first."""
    erasures = Erasure.objects.filter(pk=erasure.pk) if erasure else Erasure.objects.all()
    missed = erasures.filter(since__lte=OuterRef("snapshot_at"), created_at__gt=OuterRef("clean_until"))
    backups = Backup.objects.annotate(clean_until=Coalesce("erased_until", "snapshot_at"))
    holders = backups.filter(Exists(missed), state=Backup.State.VERIFIED)
    return [backup for backup in holders if backup.has_file or backup.copy_state in ("verified", "failed")]
