"""The checks in their order. Each runs only if those that it builds on found no fault."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import django
from django.apps import apps
from django.conf import settings
from django.utils.module_loading import import_string

from memoryhub import environment
from memoryhub.management.doctor.findings import Finding, Status, fault, first_line


class Check(NamedTuple):
    function: str
    """Imported late, since most need Django, which needs good settings."""
    needs: tuple[str, ...] = ()


CHECKS = {
    "settings": Check("ground.check_settings"),
    "data_folder": Check("ground.check_data_folder"),
    "disk": Check("ground.check_disk"),
    "database": Check("storage.check_database", ("settings",)),
    "migrations": Check("storage.check_migrations", ("database",)),
    "pgvector": Check("storage.check_pgvector", ("migrations",)),
    "redis": Check("background.check_redis", ("settings",)),
    "processes": Check("background.check_processes", ("settings", "data_folder")),
    "jobs": Check("background.check_jobs", ("migrations", "data_folder")),
    "models": Check("background.check_models", ("migrations",)),
    "backups": Check("storage.check_backups", ("migrations", "data_folder")),
    "production": Check("production.check_production", ("settings",)),
}


def examine() -> Iterator[tuple[str, Finding]]:
    stopped_by: dict[str, str] = {}
    for name, check in CHECKS.items():
        if cause := next((stopped_by[need] for need in check.needs if need in stopped_by), None):
            stopped_by[name] = cause
            yield name, Finding(Status.SKIPPED, f"Mend the {cause.replace('_', ' ')} first.")
            continue
        for finding in _findings_of(check):
            if finding.status is Status.FAULT:
                stopped_by[name] = name
            yield name, finding


def _findings_of(check: Check) -> Iterator[Finding]:
    try:
        if check.needs and not apps.ready:
            _load_django()
        yield from import_string(f"{__package__}.{check.function}")()
    # Whatever is broken, the other checks still have something to say.
    except Exception as error:
        yield fault(f"The check broke off: {first_line(error)}.", "Mend that, and run the doctor again.")


def _load_django() -> None:
    """The settings make the data folder and a key in it, so they are loaded on a scratch one."""
    folder = environment.data_path()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
    with TemporaryDirectory() as scratch:
        os.environ["MEMORYHUB_DATA_DIR"] = scratch
        try:
            database = settings.DATABASES["default"]
        finally:
            os.environ["MEMORYHUB_DATA_DIR"] = str(folder)
    settings.DATA_DIR, settings.BACKUP_DIR = folder, folder / "backups"
    if database["ENGINE"].endswith("sqlite3"):
        # This mode makes no file. A read-only one would leave SQLite's side files behind.
        name = f"{(folder / Path(database['NAME']).name).as_uri()}?mode=rw"
        database.update(NAME=name, OPTIONS={"init_command": "PRAGMA query_only=ON"})
    django.setup()
