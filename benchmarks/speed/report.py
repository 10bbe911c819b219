"""Prints figures and verdicts, and remembers the misses."""

import statistics
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field


def progress(message: str) -> None:
    print(f"[{time.strftime('%X')}] {message}", file=sys.stderr, flush=True)


def spread(seconds: Sequence[float]) -> str:
    p95 = sorted(seconds)[int(0.95 * len(seconds))]
    return f"median {1000 * statistics.median(seconds):.1f} ms, p95 {1000 * p95:.1f} ms"


@dataclass
class Report:
    section: str = ""
    misses: list[str] = field(default_factory=list)

    def begin(self, section: str) -> None:
        self.section = section
        print(f"\n{section}", flush=True)

    def figure(self, text: str) -> None:
        print(f"          {text}", flush=True)

    def check(self, is_met: bool, text: str) -> None:
        print(f"  {'Met' if is_met else 'Missed':8}{text}", flush=True)
        if not is_met:
            self.misses.append(f"{self.section}: {text}")

    def at_most(self, what: str, ratio: float, target: float) -> None:
        self.check(ratio <= target, f"{what}: {ratio:.3f} (target: at most {target:.3g})")

    def at_least(self, what: str, ratio: float, target: float) -> None:
        self.check(ratio >= target, f"{what}: {ratio:.3f} (target: at least {target:.3g})")
