"""Sums up verdicts into the report, and keeps the list of omissions."""

from collections.abc import Iterable, Sequence
from itertools import islice

from memoryhub.actions.importing import remarks
from memoryhub.actions.importing.survey import Survey
from memoryhub.actions.importing.uploads import make_folder
from memoryhub.actions.importing.verdicts import Verdict
from memoryhub.formats.importing.records import Remark
from memoryhub.models import Import
from memoryhub.queries.imports import Note, Omission, Outcome, Report

SAMPLES = 10
WARNINGS = 100


def new_report(survey: Survey) -> Report:
    report = Report(formats=dict(survey.formats), warnings=survey.cautions[:WARNINGS])
    if len(survey.cautions) > WARNINGS:
        _warn(report, remarks.MORE_WARNINGS)
    return report


def count(report: Report, verdicts: Iterable[Verdict]) -> None:
    for verdict in verdicts:
        setattr(report, verdict.outcome, getattr(report, verdict.outcome) + 1)
        report.held += verdict.held
        if verdict.masked:
            _warn(report, remarks.SECRETS_MASKED)
        if verdict.reason in remarks.SIGNS_OF_AGE:
            _warn(report, remarks.OLDER_SNAPSHOT)
        if verdict.outcome == Outcome.CREATED:
            report.conversations += verdict.archive
            if status := verdict.sample and verdict.sample.status:
                report.statuses[status] = report.statuses.get(status, 0) + 1


def take_samples(report: Report, verdicts: Iterable[Verdict]) -> None:
    samples = (verdict.sample for verdict in verdicts if verdict.sample)
    report.samples += list(islice(samples, SAMPLES - len(report.samples)))


def conclude(report: Report) -> None:
    if not report.changes and not report.omitted:
        _warn(report, remarks.NO_RECORDS)
    elif not report.changes and report.skipped:
        _warn(report, remarks.NOTHING_NEW)


def omissions_among(verdicts: Iterable[Verdict]) -> list[Omission]:
    return [Omission(place=one.place, reason=one.reason, outcome=one.outcome) for one in verdicts if one.reason]


def keep_first_omissions(run: Import, number: int) -> None:
    """Drops those of the preview, or of a chunk that was never committed."""
    if run.omissions_path.exists():
        with run.omissions_path.open("r+b") as file:
            file.truncate(sum(map(len, islice(file, number))))


def add_omissions(run: Import, omissions: Sequence[Omission]) -> None:
    if omissions:
        make_folder(run)
        with run.omissions_path.open("ab") as file:
            file.writelines(omission.model_dump_json().encode() + b"\n" for omission in omissions)


def _warn(report: Report, remark: Remark) -> None:
    if all(note.reason != remark for note in report.warnings):
        report.warnings.insert(0, Note(place="", reason=remark))
