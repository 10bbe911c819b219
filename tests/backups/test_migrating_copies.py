import pytest
from django.utils import timezone

from memoryhub.backups.databases import as_default, migrate, scratch_database
from memoryhub.backups.tables import latest_schema, schema_at
from memoryhub.environment import BucketSettings
from memoryhub.models import BackupCopy, BackupPlan

pytestmark = pytest.mark.migrations


def test_plain_copies_in_a_bucket_stay_known_and_plain(settings):
    settings.BACKUP_BUCKET = BucketSettings(url="http://127.0.0.1/backups/hub/", access_key="a", secret_key="b")
    released, now = schema_at((("memoryhub", "0012_drawing_from_chats"),)), timezone.now()
    backups = next(model for model in released.models if model.__name__ == "Backup").objects

    with scratch_database() as scratch, as_default(scratch):
        migrate(scratch, released)
        for state in ("failed", "none", "verified"):
            backups.create(file_name=state, copy_state=state, state="verified", snapshot_at=now, checksum="c0ffee")
        migrate(scratch, latest_schema())

        assert BackupPlan.objects.get().encryption == BackupPlan.Encryption.UNDECIDED
        assert list(BackupCopy.objects.values_list("place", "name", "is_sound", "checksum", "clean_until")) == [
            ("http://127.0.0.1/backups/hub", "failed", False, "", None),
            ("http://127.0.0.1/backups/hub", "verified", True, "c0ffee", now),
        ]
