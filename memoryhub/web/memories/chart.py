"""Both scores over time, as lines in a square of 100 units that the page stretches to fit."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from memoryhub.queries.replay import Replay

SIZE = 100
SAMPLES = 40


@dataclass(frozen=True)
class Chart:
    since: datetime
    trust: str
    """The `points` of an SVG polyline."""
    importance: str


def chart_of(replay: Replay) -> Chart | None:
    since, now = replay.began_at, timezone.now()
    if not replay.entries or since >= now:
        return None
    curve = [((scores.at - since) / (now - since), scores) for scores in replay.curve(now, samples=SAMPLES)]
    return Chart(
        since,
        trust=" ".join(_point(elapsed, scores.trust) for elapsed, scores in curve),
        importance=" ".join(_point(elapsed, scores.importance) for elapsed, scores in curve),
    )


def _point(elapsed: float, score: float) -> str:
    return f"{SIZE * min(elapsed, 1):.1f},{SIZE * (1 - score):.1f}"
