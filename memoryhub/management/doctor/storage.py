"""The database, its schema and its backups."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import Error, connection

from memoryhub.management.doctor.findings import Finding, fault, first_line, ok, warning
from memoryhub.models import Embedding
from memoryhub.queries import pgvector
from memoryhub.queries.backups import BackupHealth, backup_health
from memoryhub.queries.pgvector import Extension
from memoryhub.queries.schema import Schema, schema_state

RESTORE = "Stop memoryhub, move the file aside, and run: memoryhub backup restore FILE"
BACK_UP = "memoryhub backup create"
TO_GET_PGVECTOR = {
    Extension.MISSING: "Install pgvector 0.7 or newer on the database's server.",
    Extension.AVAILABLE: "If this stays, run in the database, as a superuser: CREATE EXTENSION vector",
    Extension.TOO_OLD: "Install pgvector 0.7 or newer, and run: ALTER EXTENSION vector UPDATE",
}


def check_database() -> Iterator[Finding]:
    yield _sqlite(Path(settings.DATA_DIR, "memoryhub.sqlite3")) if connection.vendor == "sqlite" else _postgresql()


def check_migrations() -> Iterator[Finding]:
    match schema_state():
        case Schema.CURRENT:
            yield ok("The schema is up to date.")
        case Schema.OLDER:
            yield fault("The database is not migrated.", "Run: memoryhub migrate")
        case Schema.NEWER:
            yield fault("The database was written by a newer memoryhub.", "Upgrade this installation.")


def check_pgvector() -> Iterator[Finding]:
    if not pgvector.is_wanted():
        yield ok("Vectors are searched in memory.")
    elif (state := pgvector.extension_state()) is Extension.READY:
        yield ok(f"pgvector searches the scopes that have {settings.PGVECTOR_FROM:,} vectors or more.")
    elif Embedding.objects.all()[settings.PGVECTOR_FROM - 1 :].exists():
        yield warning("The store is large, and each process holds its vectors in memory.", TO_GET_PGVECTOR[state])
    else:
        yield ok("The store is small enough to do without pgvector.")


def check_backups() -> Iterator[Finding]:
    health = backup_health()
    if faults := list(_backup_faults(health)):
        yield from faults
    elif last := health.last_verified:
        yield ok(f"The last verified backup is from {last.taken_at:%Y-%m-%d %H:%M} UTC.")
    else:
        yield warning("There is no verified backup yet.", f"Wait for the schedule, or run: {BACK_UP}")


def _sqlite(path: Path) -> Finding:
    if not path.exists():
        return fault(f"There is no database at {path}.", "Run `memoryhub migrate`, or correct MEMORYHUB_DATA_DIR.")
    try:
        with connection.cursor() as cursor:
            (verdict,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
    except Error as error:
        code = getattr(error.__cause__, "sqlite_errorname", "")
        is_damaged = code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
        remedy = RESTORE if is_damaged else "Check the file's permissions, and that no other program has locked it."
        return fault(f"Cannot use {path}: {first_line(error)}.", remedy)
    return ok(f"SQLite finds {path} sound.") if verdict == "ok" else fault(f"{path} is damaged.", RESTORE)


def _postgresql() -> Finding:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT current_setting('server_version'), current_setting('transaction_read_only')")
            version, read_only = cursor.fetchone()
    except Error as error:
        remedy = "Start PostgreSQL, create the database, or correct MEMORYHUB_DATABASE_URL."
        return fault(f"Cannot use PostgreSQL: {first_line(error)}.", remedy)
    if read_only == "on":
        return fault("PostgreSQL takes no writes.", "Point MEMORYHUB_DATABASE_URL at the primary server.")
    return ok(f"PostgreSQL {version} answers.")


def _backup_faults(health: BackupHealth) -> Iterator[Finding]:
    if health.failure:
        yield fault(f"The last backup failed. {health.failure.error}", f"Mend the cause, then run: {BACK_UP}")
    if health.overdue:
        yield fault("A backup is overdue.", f"See that the jobs and schedules run, and run: {BACK_UP}")
    if (last := health.last_verified) and not last.has_file:
        yield fault(f"The last verified backup is missing: {last.path}", f"Mount its volume, or run: {BACK_UP}")
    if health.plan.fall:
        yield fault("The backups show a sharp fall in what is stored.", "Restore, or accept it on the Backups page.")
    for backup in health.failed_drills:
        remedy = f"Run `{BACK_UP}`, then dismiss the failure on the Backups page."
        yield fault(f"{backup.file_name} failed its check. {backup.check_error}", remedy)
    for cause in dict.fromkeys(health.copy_errors):
        yield fault(f"A copy to the bucket failed. {cause}", "Check the bucket and MEMORYHUB_BACKUP_S3_URL.")
