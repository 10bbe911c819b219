"""Fuzzes one reader with atheris: `python -m tests.fuzz TARGET FOLDER`.

A target is a module with `seeds()`, which yields inputs, and `check(data)`, which raises on a finding
and otherwise says how far the input got. A run that gets nowhere shows in the count of those answers.

FOLDER keeps the corpus, and an `.input` and a traceback for each finding. Pass that input to the target's `check` to
repeat it. After a change to the schema, start `backups` in a new folder. atheris must be installed first.
"""

import argparse
import hashlib
import os
import shutil
import sys
import time
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path
from random import Random

import django

from tests.fuzz.mutating import with_awkward_value

ROOT = Path(__file__).parents[2]
LONGEST_INPUT = 32_768
# The code whose branches guide the fuzzer.
WATCHED = {
    "importers": ["files/formats/**/*.py", "schemas/values.py", "schemas/histories.py"],
    "backups": ["backups/*.py"],
    "filters": ["mem0/filters.py", "schemas/conditions.py"],
}


class Campaign:
    """Goes on after a finding, and keeps the first input for each place that fails."""

    def __init__(self, check, folder, seconds):
        self.check, self.folder, self.deadline = check, folder, time.process_time() + seconds
        self.outcomes, self.findings = Counter(), set()

    def try_one(self, data):
        try:
            self.outcomes[self.check(data)] += 1
        except Exception as error:
            self.outcomes["failed"] += 1
            self.note(error, data)
        if time.process_time() > self.deadline:
            print(f"{len(self.findings)} findings in {self.outcomes.total():,} executions:", self.outcomes, flush=True)
            # libFuzzer never returns, and runs no exit handlers.
            shutil.rmtree(os.environ["MEMORYHUB_DATA_DIR"])
            os._exit(bool(self.findings))

    def note(self, error, data):
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        finding = f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
        if finding not in self.findings:
            self.findings.add(finding)
            (self.folder / f"{finding}.input").write_bytes(data)
            (self.folder / f"{finding}.txt").write_text("".join(traceback.format_exception(error)), errors="replace")


def watched_modules(target):
    paths = (path for pattern in WATCHED[target] for path in (ROOT / "memoryhub").glob(pattern))
    return [".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for path in paths]


def main():
    import atheris

    parser = argparse.ArgumentParser(prog="python -m tests.fuzz")
    parser.add_argument("target", choices=WATCHED)
    parser.add_argument("folder", type=Path, help="for the corpus and the findings; a later run goes on from it")
    parser.add_argument("--seconds", type=int, default=90, help="of CPU time")
    arguments = parser.parse_args()

    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "MEMORYHUB_DATABASE_URL": ""}
    with atheris.instrument_imports(include=watched_modules(arguments.target)):
        django.setup()
        target = import_module(f"tests.fuzz.{arguments.target}")

    corpus = arguments.folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    if not any(corpus.iterdir()):
        for seed in target.seeds():
            if len(seed) <= LONGEST_INPUT:
                (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    # libFuzzer favours short inputs, and would neglect workbooks and exports.
    known = [path.read_bytes() for path in sorted(corpus.iterdir())]
    weights = [len(data) for data in known]

    def mutate(data, most_bytes, seed):
        random = Random(seed)
        if random.random() < 0.25:
            (data,) = random.choices(known, weights)
        changed = with_awkward_value(data, random) if random.random() < 0.6 else atheris.Mutate(data, most_bytes)
        return changed[:most_bytes]

    campaign = Campaign(target.check, arguments.folder, arguments.seconds)
    options = ["-seed=1", f"-max_len={LONGEST_INPUT}", "-timeout=60", f"-artifact_prefix={arguments.folder}/"]
    atheris.Setup([sys.argv[0], str(corpus), *options], campaign.try_one, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
