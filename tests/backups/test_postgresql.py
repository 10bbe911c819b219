import json
import os
import secrets
from urllib.parse import urlsplit

import pytest
from django.db import connection

from memoryhub.backups.file import open_backup
from tests.backups.helpers import restore, run_memoryhub, stored_rows, write

pytestmark = pytest.mark.services


@pytest.fixture
def ordinary_url():
    """A database whose owner may create neither databases nor roles."""
    name, password = f"memoryhub_test_{secrets.token_hex(4)}", secrets.token_hex(16)
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE ROLE {name} LOGIN NOCREATEDB PASSWORD '{password}'")
        cursor.execute(f"CREATE DATABASE {name} OWNER {name}")
    url = urlsplit(os.environ["MEMORYHUB_DATABASE_URL"])
    yield url._replace(netloc=f"{name}:{password}@{url.netloc.rpartition('@')[2]}", path=f"/{name}").geturl()
    with connection.cursor() as cursor:
        cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")
        cursor.execute(f"DROP ROLE {name}")


def digests(path):
    """Less the two tables that a restore itself changes."""
    with open_backup(path) as archive:
        sections = archive.manifest.sections
    return {one.label: one.digest for one in sections if one.label not in ("audit_entries", "workspaces")}


def test_data_passes_through_sqlite_and_an_ordinary_role_unchanged(ada, backup, ordinary_url, tmp_path):
    before = stored_rows()
    path = backup.path

    for installation in (
        {"data_folder": tmp_path / "sqlite"},
        {"data_folder": tmp_path / "postgresql", "database_url": ordinary_url},
    ):
        (warning,) = run_memoryhub("backup", "restore", path, "--yes", **installation).stderr.splitlines()
        assert "no erasures.jsonl lies beside the file" in warning
        made = run_memoryhub("backup", "create", "--json", **installation)
        path = tmp_path / json.loads(made.stdout)["path"]
        assert digests(path) == digests(backup.path)

    write(ada, "The shop cat is called Biscuit")
    restore(path)
    assert stored_rows() == before
