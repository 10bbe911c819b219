import pytest
from django.db import connection

from memoryhub.backups.databases import as_default, migrate, scratch_database
from memoryhub.backups.tables import latest_schema, schema_at
from memoryhub.models import Job

pytestmark = pytest.mark.migrations


def test_pgvectors_tables_and_jobs_are_dropped():
    released = schema_at((("memoryhub", "0012_drawing_from_chats"),))
    jobs = next(model for model in released.models if model.__name__ == "Job").objects

    with scratch_database() as scratch, as_default(scratch), connection.cursor() as cursor:
        migrate(scratch, released)
        cursor.execute("CREATE TABLE memoryhub_vectors_0a1b_2c3d (embedding_id bigint)")
        for kind in ("offload", "embed"):
            jobs.create(kind=kind, lane="upkeep")
        migrate(scratch, latest_schema())

        assert [name for name in connection.introspection.table_names() if "vectors" in name] == []
        assert list(Job.objects.values_list("kind", flat=True)) == ["embed"]
