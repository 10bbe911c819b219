"""The checks that need Django: the database, backups, Redis, jobs, models and public settings."""

from collections.abc import Iterator
from pathlib import Path

import redis
from django.conf import settings
from django.core import checks
from django.db import Error, connection

from memoryhub import environment
from memoryhub.backups.alarms import backup_reminder
from memoryhub.backups.catalogue import BackupHealth, backup_health
from memoryhub.core import engines
from memoryhub.core.heartbeats import Service, count_alive
from memoryhub.core.jobs import workers_are_stalled
from memoryhub.core.model_status import ModelState, engine_status
from memoryhub.management.doctor.findings import Finding, fault, first_line, ok, warning
from memoryhub.reports.monitoring import Schema, failed_jobs, schema_state

RESTORE = "Stop memoryhub, move the file aside, and run: memoryhub backup restore FILE"
BACK_UP = "memoryhub backup create"
WEAK_SECRET_KEY = "security.W009"
SHORTEST_TOKEN = 16


def check_redis() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        yield ok("Not used: `memoryhub serve` runs the jobs and schedules.")
        return
    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        remedy = "Start Redis, or correct MEMORYHUB_REDIS_URL. Writes and recall go on without it."
        yield fault(f"Cannot reach Redis: {first_line(error)}.", remedy)
    else:
        yield ok("Redis answers.")


def check_processes() -> Iterator[Finding]:
    alive = {service: count_alive(service) for service in Service}
    beside_redis = {Service.WORKER: "no job is run", Service.BEAT: "no schedule fires and no job is retried"}
    needed = beside_redis if settings.REDIS_URL else {}
    findings = [
        fault(f"No `{service}` is running, so {effect}.", f"Start `memoryhub {service}`, with this data folder.")
        for service, effect in needed.items()
        if not alive[service]
    ]
    if not alive[Service.SERVE]:
        findings.append(warning("No server is running.", "Start `memoryhub serve`, with this data folder."))
    elif not settings.REDIS_URL and not alive[Service.JOBS]:
        remedy = "Unless it is just starting, see its log. If it has MEMORYHUB_REDIS_URL, set that here too."
        findings.append(fault("The server's jobs process is not running.", remedy))
    running = ", ".join(f"{count} {service}" for service, count in alive.items() if count)
    yield from findings or [ok(f"Running: {running}.")]


def check_jobs() -> Iterator[Finding]:
    findings = [
        warning(f"The {job.kind} job ran out of attempts: {job.error}", "Mend the cause; the log has more.")
        for job in failed_jobs()
    ]
    if workers_are_stalled():
        whose = "Redis and `memoryhub worker`" if settings.REDIS_URL else "`memoryhub serve`"
        # A hub that is switched off always has some waiting.
        kind = fault if any(map(count_alive, Service)) else warning
        findings.append(kind("Jobs have waited over a minute, and nothing runs them.", f"Start or restart {whose}."))
    yield from dict.fromkeys(findings) or [ok("No job is stalled or has failed.")]


def check_models() -> Iterator[Finding]:
    """From their files and from what the workers report. It loads none, and calls no endpoint."""
    status = engine_status()
    yield from map(_model, status.models)
    if status.endpoint_error:
        yield fault(status.endpoint_error, "Check the model endpoint, MEMORYHUB_ENDPOINT_URL and its key.")


def _model(model: ModelState) -> Finding:
    if model.is_ready:
        return ok(f"{model.name} is there.")
    if folder := engines.folder_of(model.name):
        return fault(f"{model.name} does not work. {model.error}", f"Delete {folder}, and run: memoryhub models fetch")
    if model.share_done is not None:
        return warning(f"{model.name} is being fetched: {model.share_done:.0%}.", "Wait for it.")
    effect = "recall is by keyword only" if model.name == settings.EMBEDDING_MODEL else "only rules find conflicts"
    return warning(f"{model.name} is missing, so {effect}. {model.error}".strip(), "Run: memoryhub models fetch")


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


def check_backups() -> Iterator[Finding]:
    health = backup_health()
    if faults := list(_backup_faults(health)):
        yield from faults
    elif last := health.last_verified:
        yield ok(f"The last verified backup is from {last.taken_at:%Y-%m-%d %H:%M} UTC.")
    else:
        yield warning("There is no verified backup yet.", f"Wait for the schedule, or run: {BACK_UP}")
    if reminder := backup_reminder():
        yield warning(str(reminder.label), "Settle it on the Backups page.")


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
    for cause in health.copy_errors:
        yield fault(f"A second copy failed. {cause}", "Check the folder's drive, or the bucket and its settings.")
    for backup in health.backups:
        if backup.rewrite_error:
            message = f"{backup.file_name} still holds erased content. {backup.rewrite_error}"
            yield fault(message, "Mend the cause, then run: memoryhub backup rewrite")


def check_production() -> Iterator[Finding]:
    address = settings.PUBLIC_URL
    fine = f"Set up for {address}." if address else "MEMORYHUB_URL is unset, which suits use on this machine."
    yield from list(_shortcomings()) or [ok(fine)]


def _shortcomings() -> Iterator[Finding]:
    if 0 < len(settings.METRICS_TOKEN) < SHORTEST_TOKEN:
        yield warning("MEMORYHUB_METRICS_TOKEN is short.", f"Use {SHORTEST_TOKEN} or more random characters.")
    if not settings.PUBLIC_URL:
        return
    if environment.HubSettings.read().proxies is None:
        remedy = "Set MEMORYHUB_PROXY_COUNT to the number of reverse proxies."
        yield warning("Failed sign-ins are not throttled by address.", remedy)
    if not settings.PUBLIC_URL.startswith("https:"):
        remedy = "Put a proxy that ends TLS in front, and set MEMORYHUB_URL to its https:// address."
        yield warning("Passwords and tokens travel unencrypted.", remedy)
        return
    for issue in checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True):
        if issue.id == WEAK_SECRET_KEY:
            yield fault("The secret key is weak.", "Unset MEMORYHUB_SECRET_KEY, or give it 50 random characters.")
        elif not issue.is_silenced():
            yield warning(issue.msg, "Run: memoryhub check --deploy")
