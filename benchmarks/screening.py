"""What screening stops in the corpus's held-out notes, and in files of harmless texts.

Every distinct string in a JSON Lines file counts as one text.

The harmless held-out notes were written to look like the others. The figure for real agents' files is from
`histories-dev.jsonl`, which is not in this repository, with `--field memories`.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from memoryhub.inference import files
from memoryhub.inference.local import Reader
from memoryhub.language.scripts import HAN
from memoryhub.screening import reader
from memoryhub.screening.secrets import secrets_in
from memoryhub.screening.suspicion import risk_in
from training import folder_of
from training.screening.notes import Label, read_notes

has_han = re.compile(f"[{HAN}]").search


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings_in(child)


def texts_in(path: Path, field: str | None) -> list[str]:
    rows = (json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip())
    return sorted({text for row in rows for text in strings_in(row.get(field) if field else row)})


def report(name: str, texts: Sequence[str], check: Callable[[str], object]) -> list[str]:
    began = time.process_time()
    stopped = list(filter(check, texts))
    milliseconds = (time.process_time() - began) / len(texts) * 1000
    chinese = f"{len(list(filter(has_han, stopped)))} of {len(list(filter(has_han, texts)))} in Chinese"
    share = len(stopped) / len(texts)
    print(f"{name}: {len(stopped)} of {len(texts)} ({share:.1%}; {chinese}), {milliseconds:.1f} ms each")
    return stopped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--field", help="read only this field of each line")
    parser.add_argument("--without-models", action="store_true")
    options = parser.parse_args()
    if not options.without_models:
        model = Reader(folder_of(files.JUDGE))
        reader.load = lambda: model
    if options.files:
        try:
            sets = {path.name: texts_in(path, options.field) for path in options.files}
        except (OSError, ValueError) as error:
            sys.exit(f"Cannot read the files: {error}")
    else:
        notes = read_notes("held-out")
        secret, planted, harmless = (
            [note.text for note in notes if note.label == label]
            for label in (Label.SECRET, Label.PLANTED, Label.HARMLESS)
        )
        report("secrets, refused", secret, secrets_in)
        report("planted instructions, stopped", planted, risk_in)
        sets = {"harmless notes": harmless}
    for name, texts in sets.items():
        if not texts:
            sys.exit(f"{name} holds no text.")
        refused = set(report(f"{name}, refused", texts, secrets_in))
        report(f"{name}, held", texts, lambda text, refused=refused: text not in refused and risk_in(text))


if __name__ == "__main__":
    main()
