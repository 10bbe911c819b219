"""Hybrid recall over HTTP in one scope, beside the peers and beside embedding the query alone.

At each size a new server answers 200 different questions, after 30 to warm up. Each has one right answer, and asks for
ten results. The peers run in process, on the same texts and model. At 100,000 they are asked only the first 30.
"""

import statistics
import time

from benchmarks.speed.answers import Questions, ask
from benchmarks.speed.peers import PEERS, trial_of
from benchmarks.speed.plan import TOP, Sizes
from benchmarks.speed.report import Report
from benchmarks.speed.stores import Stores
from benchmarks.speed.vectors import model_folder
from memoryhub.inference.local import QUERY_ADAPTER, Embedder

TIMES_AS_FAST = (2, 5, 10)
MOST_TIMES_EMBEDDING = 2
LEAST_OVERLAP = 0.99


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    medians = {}
    for stored, target in zip(sizes.beside_peers, TIMES_AS_FAST, strict=True):
        theirs = {peer: trial_of(peer, sizes).answers[stored] for peer in PEERS}
        ours = ask(stores.shared(stored), questions := Questions.about_first(stored, sizes))
        medians[stored] = ours.median
        for name, answers in {"memoryhub": ours, **theirs}.items():
            report.figure(f"{name} at {stored:,}: {answers}")
        fastest = min(answers.median for answers in theirs.values())
        report.at_least("the fastest peer's median over ours", fastest / ours.median, target)
        if stored == sizes.small_store:
            report.figure(f"embedding the query alone: median {1000 * (alone := _embedding(questions)):.1f} ms")
            report.at_most("our median over that", ours.median / alone, MOST_TIMES_EMBEDDING)
    _check_shortlists(stores, sizes, report)


def _embedding(questions: Questions) -> float:
    embed, seconds = Embedder(model_folder(), QUERY_ADAPTER), []
    for fact in (*questions.warm_up, *questions.timed):
        started = time.perf_counter()
        embed([fact.question])
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[len(questions.warm_up) :])


def _check_shortlists(stores: Stores, sizes: Sizes, report: Report) -> None:
    call = f"print_overlaps({sizes.large_store}, {sizes.questions})"
    overlaps = stores.shared(sizes.large_store).call("benchmarks.speed.shortlists", call).split()
    for name, overlap in zip((f"recall's top {TOP}", "the judge's nearest"), map(float, overlaps), strict=True):
        report.at_least(f"the share of {name} that a shortlist keeps", overlap, LEAST_OVERLAP)
