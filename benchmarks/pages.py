"""Times the inbox and each list page in a store and in one ten times as large, and fails if one takes twice as long.

It follows MEMORYHUB_DATABASE_URL. The times are the server's, for a signed-in admin: the median of 21 requests.
"""

import argparse
import json
import sys

from benchmarks.installations import empty_installation

MOST_GROWTH = 2


def measure(memories: int) -> dict[str, float]:
    with empty_installation() as installation:
        script = f"from benchmarks.pages_store import fill, time_pages; fill({memories}); time_pages()"
        return json.loads(installation.run("shell", "--no-imports", "-c", script).output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000, help="with an open proposal for every 20")
    memories = parser.parse_args().memories
    small, large = measure(memories // 10), measure(memories)
    print(f"{'':28}{memories // 10:>10,}{memories:>10,}  growth")
    for page in small:
        print(f"{page:28}{small[page]:7.0f} ms{large[page]:7.0f} ms{large[page] / small[page]:8.1f}")
    if missed := [page for page in small if large[page] > MOST_GROWTH * small[page]]:
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
