"""The installation's figures for Prometheus. Any web process answers for all of them."""

import logging
import math
from collections.abc import Iterator, Mapping
from datetime import datetime
from http import HTTPStatus

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from memoryhub.api import latencies
from memoryhub.errors import Unauthenticated
from memoryhub.queries import vitals
from memoryhub.queries.backups import backup_health
from memoryhub.queries.heartbeats import Service, count_alive

logger = logging.getLogger(__name__)

TEXT = "text/plain; charset=utf-8"
EXPOSITION = "text/plain; version=0.0.4; charset=utf-8"


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse("Metrics are off. Set MEMORYHUB_METRICS_TOKEN.\n", TEXT, HTTPStatus.NOT_FOUND)
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token.strip(), settings.METRICS_TOKEN):
        advice = "Send MEMORYHUB_METRICS_TOKEN in the header “Authorization: Bearer TOKEN”.\n"
        return HttpResponse(advice, TEXT, Unauthenticated.status, headers=Unauthenticated.headers)
    return HttpResponse(generate_latest(Installation()), EXPOSITION)


class Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from latencies.of_every_process()
        alive = {service.value: count_alive(service) for service in Service}
        yield _gauge_by("command", "processes", "Processes that are running.", alive)
        try:
            stored = [*_inbox(), *_jobs(), *_backups()]
        except Error as error:
            logger.error("The database is unavailable: %s", error)
            stored = []
        yield _gauge("database_up", "Whether the database answered.", bool(stored))
        yield from stored


def _inbox() -> Iterator[Metric]:
    backlogs = vitals.backlogs().items()
    counts = {slug: backlog.count for slug, backlog in backlogs}
    ages = {slug: _seconds_since(backlog.oldest) for slug, backlog in backlogs}
    yield _gauge_by("workspace", "inbox_waiting", "Open proposals that are not snoozed.", counts)
    yield _gauge_by("workspace", "inbox_age_seconds", "The age of the oldest waiting proposal.", ages)


def _jobs() -> Iterator[Metric]:
    loads = vitals.lane_loads().items()
    counts = {lane: load.waiting for lane, load in loads}
    lags = {lane: _seconds_since(load.due_since) for lane, load in loads}
    yield _gauge_by("lane", "jobs_waiting", "Jobs that are due and that no worker has.", counts)
    yield _gauge_by("lane", "job_lag_seconds", "How long the oldest waiting job has been due.", lags)
    yield _gauge("jobs_failed", "Jobs that ran out of attempts and were not done since.", len(vitals.failed_jobs()))


def _backups() -> Iterator[Metric]:
    health = backup_health()
    age = math.inf if health.age is None else health.age.total_seconds()
    yield _gauge("backup_age_seconds", "The age of the last verified backup; infinite if there is none.", age)
    yield _gauge("backup_overdue", "Whether a backup is overdue by the plan.", health.overdue)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"memoryhub_{name}", meaning, value)


def _gauge_by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"memoryhub_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _seconds_since(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0
