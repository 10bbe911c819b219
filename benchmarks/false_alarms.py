"""Counts the harmless texts that are taken for a secret or for a risky instruction, and fails if there are too many.

Every distinct string in the given JSON Lines files counts as one text.
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from memoryhub.screening.instructions import risky_instruction
from memoryhub.screening.secrets import secrets_in

MOST_PER_THOUSAND = 1


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings_in(child)


def texts_in(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        for line in filter(str.strip, file):
            yield from strings_in(json.loads(line))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="Print the texts that raise an alarm.")
    options = parser.parse_args()
    try:
        texts = sorted({text for path in options.files for text in texts_in(path)})
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot read the files: {error}")
    if not texts:
        sys.exit("The files hold no text.")

    rates = []
    for name, check in (("secrets", secrets_in), ("risky instructions", risky_instruction)):
        began = time.process_time()
        alarms = list(filter(check, texts))
        microseconds = (time.process_time() - began) / len(texts) * 10**6
        print(f"{name}: {len(alarms):,} of {len(texts):,} texts, {microseconds:.0f} µs a text")
        for text in alarms if options.show else ():
            print(f"  {text!r}")
        rates.append(len(alarms) / len(texts) * 1000)
    sys.exit(max(rates) >= MOST_PER_THOUSAND)


if __name__ == "__main__":
    main()
