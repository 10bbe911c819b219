"""`memoryhub doctor`. It changes nothing, and runs where the other commands refuse to."""

import argparse
import io
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import django
from django.apps import apps
from django.conf import settings
from django.utils.module_loading import import_string

from memoryhub import environment
from memoryhub.management.doctor.findings import Finding, Status, fault, first_line

HELP = "Check the installation, and say what is wrong and how to mend it. Changes nothing."


class Check(NamedTuple):
    function: str
    """Imported late, since most need Django, which needs good settings."""
    needs: tuple[str, ...] = ()


CHECKS = {
    "settings": Check("configuration.check_settings"),
    "data_folder": Check("configuration.check_data_folder"),
    "disk": Check("configuration.check_disk"),
    "database": Check("services.check_database", ("settings",)),
    "migrations": Check("services.check_migrations", ("database",)),
    "redis": Check("services.check_redis", ("settings",)),
    "processes": Check("services.check_processes", ("settings", "data_folder")),
    "jobs": Check("services.check_jobs", ("migrations", "data_folder")),
    "models": Check("services.check_models", ("migrations",)),
    "backups": Check("services.check_backups", ("migrations", "data_folder")),
    "production": Check("services.check_production", ("settings",)),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", dest="as_json", action="store_true", help="print the findings as JSON")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="memoryhub doctor", description=HELP)
    add_arguments(parser)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        run(as_json=parser.parse_args(arguments).as_json)
    except KeyboardInterrupt:
        sys.exit(130)


def run(*, as_json: bool) -> None:
    findings = []
    for check, finding in examine():
        findings.append({"check": check, **asdict(finding)})
        if not as_json:
            print(_lines(check, finding))
    faulty = dict.fromkeys(finding["check"] for finding in findings if finding["status"] is Status.FAULT)
    if as_json:
        print(json.dumps({"ok": not faulty, "findings": findings}))
    if faulty:
        sys.exit(f"memoryhub: found faults in {', '.join(faulty)}.")


def _lines(check: str, finding: Finding) -> str:
    margin = f"{finding.status:<9}{check:<13}"
    return margin + f"\n{' ' * len(margin)}".join(filter(None, [finding.message, finding.remedy]))


def examine() -> Iterator[tuple[str, Finding]]:
    stopped_by: dict[str, str] = {}
    for name, check in CHECKS.items():
        if cause := next((stopped_by[need] for need in check.needs if need in stopped_by), None):
            stopped_by[name] = cause
            yield name, Finding(Status.SKIPPED, f"Mend the {cause.replace('_', ' ')} first.")
            continue
        for finding in _findings_of(check):
            if finding.status is Status.FAULT:
                stopped_by[name] = name
            yield name, finding


def _findings_of(check: Check) -> Iterator[Finding]:
    try:
        if check.needs and not apps.ready:
            _load_django()
        yield from import_string(f"{__package__}.{check.function}")()
    # Whatever is broken, the other checks still have something to say.
    except Exception as error:
        yield fault(f"The check broke off: {first_line(error)}.", "Mend that, and run the doctor again.")


def _load_django() -> None:
    """The settings make the data folder and a key in it, so they are loaded on a scratch one."""
    folder = environment.data_path()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
    with TemporaryDirectory() as scratch:
        os.environ["MEMORYHUB_DATA_DIR"] = scratch
        try:
            database = settings.DATABASES["default"]
        finally:
            os.environ["MEMORYHUB_DATA_DIR"] = str(folder)
    settings.DATA_DIR, settings.BACKUP_DIR = folder, folder / "backups"
    if database["ENGINE"].endswith("sqlite3"):
        # This mode makes no file. A read-only one would leave SQLite's side files behind.
        name = f"{(folder / Path(database['NAME']).name).as_uri()}?mode=rw"
        database.update(NAME=name, OPTIONS={"init_command": "PRAGMA query_only=ON"})
    django.setup()
