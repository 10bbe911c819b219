"""`memoryhub doctor`. It changes nothing, and runs where the other commands refuse to."""

import argparse
import io
import json
import sys
from dataclasses import asdict

from memoryhub.management.doctor.examination import examine
from memoryhub.management.doctor.findings import Finding, Status

HELP = "Check the installation, and say what is wrong and how to mend it. Changes nothing."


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
