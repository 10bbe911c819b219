"""Timed answers to the questions, from us or from a peer."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.installations import Installation
from benchmarks.speed.plan import TOP, Sizes
from benchmarks.speed.report import spread
from benchmarks.speed.serving import idle_server
from benchmarks.speed.texts import Fact, asked_about, facts


@dataclass(frozen=True)
class Questions:
    warm_up: Sequence[Fact]
    timed: Sequence[Fact]

    @classmethod
    def about_first(cls, stored: int, sizes: Sizes) -> "Questions":
        chosen = asked_about(facts(stored), sizes.warm_up + sizes.questions)
        untimed = min(sizes.warm_up, len(chosen) // 2)
        return cls(chosen[:untimed], chosen[untimed:])


@dataclass(frozen=True)
class Answers:
    asked: Sequence[Fact]
    seconds: Sequence[float]
    texts: Sequence[Sequence[str]]

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def hit_rate(self) -> float:
        return statistics.fmean(fact.text in found for fact, found in zip(self.asked, self.texts, strict=True))

    def overlap(self, other: "Answers") -> float:
        """The share of the other's answers that these have too."""
        pairs = list(zip(self.texts, other.texts, strict=True))
        return sum(len({*ours} & {*theirs}) for ours, theirs in pairs) / sum(len(theirs) for _, theirs in pairs)

    def __str__(self) -> str:
        return f"{spread(self.seconds)}, asked-about memory in the top {TOP}: {self.hit_rate:.1%}"


@dataclass(frozen=True)
class OurAnswers(Answers):
    ids: Sequence[Sequence[str]]
    cold_seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{super().__str__()}; first recall {self.cold_seconds:.2f} s; {self.megabytes:,} MB resident"


def ask(store: Installation, questions: Questions, **settings: str) -> OurAnswers:
    """Each call starts a new server, which has seen none of the questions."""
    with idle_server(store, **settings) as server:
        seconds, found = [], []
        for fact in (*questions.warm_up, *questions.timed):
            started = time.perf_counter()
            found.append(server.client.recall(fact.question))
            seconds.append(time.perf_counter() - started)
        untimed = len(questions.warm_up)
        texts, ids = ([[item[key] for item in items] for items in found[untimed:]] for key in ("text", "id"))
        return OurAnswers(questions.timed, seconds[untimed:], texts, ids, seconds[0], server.megabytes)
