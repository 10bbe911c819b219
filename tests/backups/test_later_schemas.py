import shutil
import sys
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from memoryhub import migrations
from tests.backups.helpers import back_up, plain_bytes, restore

pytestmark = pytest.mark.migrations

LATER_MIGRATION = """
from django.db import migrations, models
from django.db.models.functions import Concat


def add_a_mark(apps, schema_editor):
    apps.get_model("memoryhub", "Turn").objects.update(speaker=Concat("speaker", models.Value("!")))


class Migration(migrations.Migration):
    dependencies = {today}
    operations = [
        migrations.AddField("Turn", "mood", models.CharField(max_length=9, default="calm")),
        migrations.CreateModel(
            "Reading",
            [
                ("id", models.BigAutoField(primary_key=True)),
                ("vector", models.BinaryField(null=True)),
                ("day", models.DateField(null=True)),
                ("hour", models.TimeField(null=True)),
                ("took", models.DurationField(null=True)),
                ("cost", models.DecimalField(max_digits=8, decimal_places=3, null=True)),
                ("ceiling", models.FloatField(null=True)),
            ],
        ),
        migrations.RunPython(add_a_mark, migrations.RunPython.noop),
    ]
"""


@pytest.fixture
def upgrade(settings, tmp_path, monkeypatch):
    """Call it to move the code and the database on to a later schema. It returns that schema's models."""
    today = MigrationExecutor(connection).loader.graph.leaf_nodes("memoryhub")

    def move_on():
        folder = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "later_migrations")
        (folder / "9000_later.py").write_text(LATER_MIGRATION.format(today=today))
        monkeypatch.syspath_prepend(tmp_path)
        settings.MIGRATION_MODULES = {"memoryhub": "later_migrations"}
        return MigrationExecutor(connection).migrate([("memoryhub", "9000_later")]).apps

    yield move_on
    MigrationExecutor(connection).migrate(today)
    for name in [name for name in sys.modules if name.startswith("later_migrations")]:
        del sys.modules[name]


def test_an_old_backup_is_migrated_forward_without_touching_the_live_data(backup, upgrade):
    later = upgrade()

    safety = restore(backup.path).safety_backup

    assert list(later.get_model("memoryhub", "Turn").objects.values_list("speaker", "mood")) == [("Bo!", "calm")] * 2
    assert b'"Bo!"' in plain_bytes(safety.path)


def test_a_new_table_needs_no_new_code(upgrade):
    readings = upgrade().get_model("memoryhub", "Reading").objects
    readings.create(
        id=41,
        vector=b"\x00\xff\n",
        day=date(2026, 3, 1),
        hour=time(9, 0, 0, 1),
        took=timedelta(days=-2, microseconds=7),
        cost=Decimal("10.500"),
        ceiling=float("inf"),
    )
    before = list(readings.values())
    backup = back_up()
    readings.all().delete()

    restore(backup.path)

    assert backup.reloaded_counts["readings"] == 1
    assert list(readings.values()) == before
    assert readings.create().id == 42
