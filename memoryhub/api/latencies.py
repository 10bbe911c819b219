"""How long requests take. Each web process counts its own, and shows them to the others in its heartbeat."""

from collections.abc import Iterator
from contextlib import suppress
from http import HTTPMethod

import orjson
from django.conf import settings
from django.urls import Resolver404, resolve
from prometheus_client import Histogram, Metric

from memoryhub.queries.heartbeats import Service, beat, notes_of

NAME = "memoryhub_request_duration_seconds"
MEANING = "From a request's arrival to the end of its answer."
BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
DOORS = {"/api/v1/": "api", "/compat/mem0/": "mem0"}

_histogram = Histogram(NAME, MEANING, ["door", "route", "method", "status"], registry=None, buckets=BUCKETS)


def place_of(path: str) -> tuple[str, str]:
    """The door, and the route's pattern. The path itself may hold a secret, and there is no end to paths."""
    door = next((name for prefix, name in DOORS.items() if path.startswith(prefix)), "page")
    if path.startswith(str(settings.STATIC_URL)):
        return door, str(settings.STATIC_URL)
    try:
        return door, f"/{resolve(path).route}"
    except Resolver404:
        return door, "unmatched"


def observe(seconds: float, *, door: str, route: str, method: str, status: int) -> None:
    known_method = method if method in HTTPMethod.__members__ else "other"
    _histogram.labels(door, route, known_method, f"{status // 100}xx").observe(seconds)


def own_samples() -> bytes:
    samples = (sample for metric in _histogram.collect() for sample in metric.samples)
    rows = [(one.name, one.labels, one.value) for one in samples if not one.name.endswith("_created")]
    return orjson.dumps(rows) if rows else b""


def of_every_process() -> Iterator[Metric]:
    """Labelled by process. A sum would fall when one of them stopped, which Prometheus reads as a reset of all."""
    # Its own are read back like the rest, so that no process gives a higher count than another would give next.
    beat(Service.SERVE, own_samples)
    metric = Metric(NAME, MEANING, "histogram")
    for process, note in notes_of(Service.SERVE).items():
        # It is empty until the process has had a request.
        with suppress(orjson.JSONDecodeError):
            for name, labels, value in orjson.loads(note):
                metric.add_sample(name, labels | {"process": process}, value)
    yield metric
