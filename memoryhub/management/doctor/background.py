"""Redis, the processes that run jobs, the jobs themselves, and the models that they use."""

from collections.abc import Iterator

import redis
from django.conf import settings

from memoryhub import engines
from memoryhub.management.doctor.findings import Finding, fault, first_line, ok, warning
from memoryhub.queries.engines import ModelState, engine_status
from memoryhub.queries.heartbeats import Service, count_alive
from memoryhub.queries.jobs import workers_are_stalled
from memoryhub.queries.vitals import failed_jobs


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
    needed = {Service.WORKER: "no job is run", Service.BEAT: "no schedule fires"} if settings.REDIS_URL else {}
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
