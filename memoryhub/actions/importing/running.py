"""Takes an import through its files: once for the preview, and once for real."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from memoryhub.access import Actor
from memoryhub.actions.backups import safeguard
from memoryhub.actions.importing import chunks, reporting
from memoryhub.actions.importing.former_words import FormerWords
from memoryhub.actions.importing.imprints import imprints_by_key
from memoryhub.actions.importing.survey import Survey, key_in_scope
from memoryhub.actions.importing.turns import turn_of
from memoryhub.actions.importing.uploads import remove_files
from memoryhub.actions.importing.verdicts import Decided
from memoryhub.actions.resuming import refuse_after_a_restore
from memoryhub.actions.writing import writing
from memoryhub.formats.importing.records import MemoryRecord
from memoryhub.models import Backup, Import, Memory
from memoryhub.queries.imports import Omission, Outcome, Report, report_of
from memoryhub.queries.paging import batched
from memoryhub.vocabulary import Event, Status


def foresee(survey: Survey, report: Report, *, actor: Actor) -> Iterator[list[Omission]]:
    """Fills in the report chunk by chunk, and changes nothing."""
    decided = Decided(FormerWords(actor.workspace))
    for records in chunks.chunks_of(survey.records()):
        verdicts = chunks.foresee(chunks.check(records, actor=actor), survey.options, decided, actor=actor)
        reporting.count(report, verdicts)
        reporting.take_samples(report, verdicts)
        yield reporting.omissions_among(verdicts)
    reporting.conclude(report)


def make_preview(run: Import, survey: Survey, *, actor: Actor) -> None:
    report = reporting.new_report(survey)
    with turn_of(run):
        run.position, run.total = 0, survey.total
        reporting.keep_first_omissions(run, 0)
    for omissions in foresee(survey, report, actor=actor):
        with turn_of(run):
            run.position = report.changes + report.omitted
            reporting.add_omissions(run, omissions)
    with turn_of(run):
        run.state, run.report = Import.State.PREVIEWED, report.model_dump(mode="json")


def carry_out(run: Import, survey: Survey, whoever_asked: Callable[[], Actor]) -> Iterator[list[Omission]]:
    """Goes on from where the import stands, and rests after each chunk."""
    with turn_of(run):
        if not run.position:
            run.total, run.report = survey.total, reporting.new_report(survey).model_dump(mode="json")
        reporting.keep_first_omissions(run, report_of(run).omitted)
    decided = Decided(FormerWords(run.workspace), adds_something=bool(report_of(run).changes))
    is_safe = decided.adds_something or _has_nothing_to_lose(run)
    for records in chunks.chunks_of(islice(survey.records(), run.position, None)):
        actor = whoever_asked()
        entries = chunks.check(records, actor=actor)
        if not is_safe and (is_safe := _would_change(entries, survey, decided, actor)):
            safeguard(author=actor, trigger=Backup.Trigger.BEFORE_IMPORT)
        with turn_of(run):
            refuse_after_a_restore(run)
            verdicts = chunks.store(records, entries, run, decided, actor=actor)
            reporting.count(report := report_of(run), verdicts)
            reporting.add_omissions(run, omissions := reporting.omissions_among(verdicts))
            run.position, run.report = run.position + len(records), report.model_dump(mode="json")
        yield omissions
    for superseded in batched(survey.superseded, chunks.CHUNK_RECORDS):
        with turn_of(run):
            _link_to_successors(run, superseded, whoever_asked())
    with turn_of(run):
        reporting.conclude(report := report_of(run))
        run.state, run.report = Import.State.IMPORTED, report.model_dump(mode="json")
    remove_files(run)


def _has_nothing_to_lose(run: Import) -> bool:
    return not (run.workspace.memories.exists() or run.workspace.conversations.exists())


def _would_change(entries: Sequence[chunks.Entry], survey: Survey, decided: Decided, actor: Actor) -> bool:
    verdicts = chunks.foresee(entries, survey.options, Decided(decided.former_words), actor=actor)
    return any(verdict.outcome in (Outcome.CREATED, Outcome.UPDATED) for verdict in verdicts)


def _link_to_successors(run: Import, records: Sequence[MemoryRecord], actor: Actor) -> None:
    """Comes last, since a successor may stand anywhere in the files."""
    links = {key_in_scope(record.key, record): key_in_scope(record.successor, record) for record in records}
    imprints = imprints_by_key(run.workspace, [*links, *links.values()])
    successors = {
        imprints[key][-1].item_id: imprints[successor][-1].item_id
        for key, successor in links.items()
        if key != successor and key in imprints and successor in imprints and imprints[key][-1].import_id == run.id
    }
    with writing(actor, Event.MEMORY_IMPORTED) as write:
        unlinked = Memory.objects.filter(pk__in=successors, status=Status.SUPERSEDED, successor_id=None)
        write.revise_all([(memory, {"successor_id": successors[memory.id]}) for memory in unlinked])
