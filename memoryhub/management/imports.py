"""An import's report, for a terminal and as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from memoryhub.formats.importing import FORMATS
from memoryhub.queries.imports import Note, Omission, Outcome, Report, Sample

PLACES_SHOWN = 5
SAMPLE_WIDTH = 100


def document_of(report: Report, omissions: Sequence[Omission], import_id: UUID | None) -> dict[str, Any]:
    return {
        "id": import_id,
        "dry_run": import_id is None,
        **report.model_dump(mode="json", exclude={"warnings"}),
        "warnings": [_note(warning) for warning in report.warnings],
        "omissions": [{"outcome": omission.outcome, **_note(omission)} for omission in omissions],
    }


def lines_about(
    report: Report, omissions: Sequence[Omission], import_id: UUID | None, *, workspace: str
) -> Iterator[str]:
    yield "Read as: " + ", ".join(f"{FORMATS[name].label} ({files:,})" for name, files in report.formats.items())
    yield from map(_sample_line, report.samples)
    yield from _omission_lines(omissions)
    for warning in report.warnings:
        yield ": ".join(filter(None, ["Warning", warning.place, warning.sentence]))
    counts = ", ".join(f"{getattr(report, outcome):,} {outcome}" for outcome in Outcome)
    yield f"{counts}." if import_id else f"Nothing was changed. An import would give: {counts}."
    if report.conversations:
        yield f"Conversations among the created: {report.conversations:,}."
    if report.held:
        yield f"Held for review: {report.held:,}."
    if import_id and report.changes:
        yield f"To take it back: memoryhub import --undo {import_id} --workspace {workspace}"


def _note(note: Note) -> dict[str, str]:
    return {"place": note.place, "reason": note.sentence}


def _sample_line(sample: Sample) -> str:
    day = sample.observed_at.date().isoformat() if sample.observed_at else ""
    about = ", ".join(filter(None, [sample.tier, sample.status, sample.user_id, day]))
    text = sample.text if len(sample.text) <= SAMPLE_WIDTH else f"{sample.text[: SAMPLE_WIDTH - 1]}…"
    return f"  {sample.place} ({about}): {text}"


def _omission_lines(omissions: Sequence[Omission]) -> Iterator[str]:
    """Every rejection, since each needs mending. Skips come by reason."""
    skipped = defaultdict(list)
    for omission in omissions:
        if omission.outcome == Outcome.REJECTED:
            yield f"Rejected {omission.place}: {omission.sentence}"
        else:
            skipped[omission.sentence].append(omission.place)
    for sentence, places in skipped.items():
        more = f" and {len(places) - PLACES_SHOWN:,} more (--json lists all)" if len(places) > PLACES_SHOWN else ""
        yield f"Skipped {', '.join(places[:PLACES_SHOWN])}{more}: {sentence}"
