"""Times the inbox and each list page in a store and in one ten times as large, and fails if one takes twice as long.

It follows MEMORYHUB_DATABASE_URL. The times are the server's, for an admin: the median of three rounds of seven.

The larger store has 100,000 memories, with 5,000 open and 5,000 decided proposals. Some things that are not timed do
grow with the store: a process's first search by words, such a search among memories that are not active, the map, and
the list of a sparse region in its lower half.
"""

import argparse
import json
import statistics
import sys

from benchmarks.installations import Installation, empty_installation

MOST_GROWTH = 2
ROUNDS = 3


def run(installation: Installation, call: str) -> str:
    return installation.call("benchmarks.pages_store", call)


def measure(*installations: Installation) -> list[dict[str, float]]:
    """The stores take turns, so that a slow spell of the machine falls on both."""
    rounds = [[json.loads(run(one, "time_pages()")) for one in installations] for _ in range(ROUNDS)]
    return [
        {page: statistics.median(times[page] for times in of_one) for page in of_one[0]}
        for of_one in zip(*rounds, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000, help="with an open proposal for every 20")
    memories = parser.parse_args().memories
    with empty_installation() as smaller, empty_installation() as larger:
        run(smaller, f"fill({memories // 10})")
        run(larger, f"fill({memories})")
        report(memories, *measure(smaller, larger))


def report(memories: int, small: dict[str, float], large: dict[str, float]) -> None:
    print(f"{'':28}{memories // 10:>10,}{memories:>10,}  growth")
    for page in small:
        print(f"{page:28}{small[page]:7.0f} ms{large[page]:7.0f} ms{large[page] / small[page]:8.1f}")
    if missed := [page for page in small if large[page] > MOST_GROWTH * small[page]]:
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
