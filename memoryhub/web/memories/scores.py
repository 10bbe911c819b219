"""Why a memory's scores are what they are, in words and as a chart."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memoryhub.core.spans import span_since
from memoryhub.memories.score_history import Effect, Entry, Replay
from memoryhub.models import Memory
from memoryhub.scoring import importance, trust
from memoryhub.vocabulary import LIVE_STATUSES, Kind, SignalKind, Source, Tier

# Scores are shown to two places.
NOTICEABLE = 0.005
SIZE = 100
SAMPLES = 40


@dataclass(frozen=True)
class Explanation:
    trust: list[str]
    importance: list[str]
    signals: list[tuple[Entry, str]]
    """Newest first, each with what it did."""
    left_out: int
    is_worth_confirming: bool


@dataclass(frozen=True)
class Chart:
    since: datetime
    trust: str
    """The `points` of an SVG polyline."""
    importance: str


def explain(replay: Replay) -> Explanation:
    effects = _effects()
    return Explanation(
        trust=[_start_of_trust(replay.memory), *_evidence(replay), *_wear(replay.memory)],
        importance=[*_sources_of_importance(replay), *_fading(replay.memory)],
        signals=[(entry, effects[entry.effect]) for entry in reversed(replay.entries)],
        left_out=replay.left_out,
        is_worth_confirming=_is_worth_confirming(replay.memory),
    )


def _is_worth_confirming(memory: Memory) -> bool:
    is_claim = memory.current_status in LIVE_STATUSES and memory.kind != Kind.QUESTION
    return is_claim and memory.trust < trust.HIGH and memory.importance >= importance.HIGH


def _start_of_trust(memory: Memory) -> str:
    starts = {
        Source.CONFIRMED: _("It started at %(score).2f, because a person vouched for it."),
        Source.STATED: _("It started at %(score).2f, because the user said it."),
        Source.TOOL: _("It started at %(score).2f, because it came from a tool."),
        Source.DOCUMENT: _("It started at %(score).2f, because it came from a document."),
        Source.INFERRED: _("It started at %(score).2f, because it was only inferred."),
    }
    source = Source(memory.source)
    return starts[source] % {"score": trust.CREDIT[source].start}


def _evidence(replay: Replay) -> Iterator[str]:
    if count := len(replay.voices_for):
        yield ngettext(
            "%(count)d independent source backed it up.", "%(count)d independent sources backed it up.", count
        ) % {"count": count}
    if count := len(replay.voices_against):
        yield ngettext(
            "%(count)d source contradicted it, which lowered it.",
            "%(count)d sources contradicted it, which lowered it.",
            count,
        ) % {"count": count}
    if replay.confirmations:
        message = _("A person confirmed it, which lifted it to at least %(score).2f.")
        yield message % {"score": trust.CREDIT[Source.CONFIRMED].start}
    if count := replay.unheard:
        yield ngettext(
            "%(count)d signal added nothing: it was a repeat, an echo, or about an earlier wording.",
            "%(count)d signals added nothing: they were repeats, echoes, or about an earlier wording.",
            count,
        ) % {"count": count}
    if not replay.on_trust:
        yield _("It rests on that source alone.")


def _wear(memory: Memory) -> Iterator[str]:
    lost = memory.support_level - trust.score(memory.support, timezone.now())
    if lost >= NOTICEABLE:
        message = _("Age has taken %(lost).2f: nothing has supported it for %(time)s.")
        yield message % {"lost": lost, "time": span_since(memory.supported_at)}
    if memory.conflicts_with:
        message = _("It is in an open conflict, which takes %(share)d%% until that is decided.")
        yield message % {"share": round(100 * (1 - trust.KEPT_IN_DISPUTE))}


def _sources_of_importance(replay: Replay) -> Iterator[str]:
    tier = Tier(replay.memory.tier)
    if tier == Tier.IDENTITY:
        yield _("It is part of an identity, so it never falls below %(score).2f.") % {"score": importance.FLOOR[tier]}
    else:
        yield _("It started at %(score).2f, as every ordinary memory does.") % {"score": importance.FLOOR[tier]}
    standing = list(takewhile(lambda item: item.kind != SignalKind.RELEASED, reversed(replay.on_importance)))
    if len(standing) < len(replay.on_importance):
        yield _("A person said that it no longer mattered, which cleared what came before.")
    elif not standing:
        yield _("Nobody has said that it matters, and no agent has cited it in reflection.")
    if count := sum(item.kind == SignalKind.REFLECTED for item in standing):
        yield ngettext(
            "It was cited in reflection %(count)d time. At most %(cap)d a day count.",
            "It was cited in reflection %(count)d times. At most %(cap)d a day count.",
            count,
        ) % {"count": count, "cap": importance.STEPS[SignalKind.REFLECTED].per_day}
    if any(item.kind == SignalKind.MATTERS and not item.by_person for item in standing):
        yield _("An agent said that it matters, which raised it.")


def _fading(memory: Memory) -> Iterator[str]:
    if memory.protected:
        yield _("A person said that it matters, so it is protected: it does not fade, and housekeeping leaves it be.")
    elif memory.weight_level:
        yield _("What it gained halves every %(days)d days, unless a person protects it.") % {
            "days": importance.HALF_LIFE.days
        }


def _effects() -> dict[Effect, str]:
    return {
        Effect.TRUST_RAISED: _("Raised trust: an independent source."),
        Effect.TRUST_LOWERED: _("Lowered trust."),
        Effect.TRUST_AT_CEILING: _("Only kept it fresh: sources like this cannot take trust any higher."),
        Effect.CONFIRMED: _("Answered every earlier doubt."),
        Effect.SAME_VOICE: _("Added nothing: each agent or person counts once."),
        Effect.BETTER_SOURCE: _("Raised trust: the same voice, with a better source."),
        Effect.HELD: _("Went to the inbox, and moved no score: a person stands behind this memory."),
        Effect.EARLIER_WORDING: _("Adds nothing now: it was about an earlier wording."),
        Effect.ECHO: _("Added nothing: the agent only repeated what it had just recalled."),
        Effect.IMPORTANCE_RAISED: _("Raised importance."),
        Effect.IMPORTANCE_AT_CEILING: _("Added nothing: importance was already above what this can give."),
        Effect.DAILY_CAP: _("Added nothing: the day's limit had been reached."),
        Effect.PROTECTED: _("Raised importance, and stopped it from fading."),
        Effect.RELEASED: _("Put importance back to where it started."),
        Effect.NOT_SCORED: _("Counts as use, and moves neither score."),
    }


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
