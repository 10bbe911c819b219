"""A first reading of the files, so that what cannot be read is refused before anything is written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from memoryhub.actions.importing.remarks import REPEATED
from memoryhub.actions.screening import holds_secret
from memoryhub.drafts import ConversationDraft, MemoryDraft
from memoryhub.drafts.base import parse
from memoryhub.drafts.importing import ImportOptions
from memoryhub.errors import Invalid
from memoryhub.formats.importing import read
from memoryhub.formats.importing.records import Caution, ConversationRecord, MemoryRecord, Record, Rejected, Skipped
from memoryhub.language import normalise
from memoryhub.models.base import digest_of
from memoryhub.queries.imports import Note
from memoryhub.vocabulary import LIVE_STATUSES

Keyed = MemoryRecord | ConversationRecord


class Copy(NamedTuple):
    """Of several records for one thing, the greatest is imported: the newest, a live one, the first."""

    changed_at: float
    weight: int
    earliness: int


class Survey:
    def __init__(self, path: Path, options: ImportOptions) -> None:
        self.path, self.options = path, options
        self.total = 0
        self.formats: Counter[str] = Counter()
        self.cautions: list[Note] = []
        self.superseded: list[MemoryRecord] = []
        self._best: dict[str, Copy] = {}
        rejections, first_cause = 0, ""
        for record in self._read(self.formats):
            if isinstance(record, Caution):
                self.cautions.append(Note(place=record.place, reason=record.reason))
                continue
            if isinstance(record, Keyed) and _is_sound(record):
                self._take_note(record)
            elif isinstance(record, Rejected):
                rejections, first_cause = rejections + 1, first_cause or f"{record.place}: {record.reason}"
            self.total += 1
        if 0 < rejections == self.total:
            raise Invalid(_("No record could be read. %(cause)s") % {"cause": first_cause})

    def records(self) -> Iterator[Record]:
        """A second reading, in which no two records have one key."""
        counted = (record for record in self._read(Counter()) if not isinstance(record, Caution))
        for position, record in enumerate(counted):
            yield self._unless_outdone(record, position) if isinstance(record, Keyed) else record

    def _read(self, formats: Counter[str]) -> Iterator[Record]:
        labels = self.options.model_dump(include={"user_id", "agent_id"}, exclude_defaults=True)
        try:
            for reading in read(self.path, self.options.for_readers()):
                if reading.format:
                    formats[reading.format.name] += 1
                for record in reading.records:
                    if labels and isinstance(record, Keyed):
                        missing = {name: label for name, label in labels.items() if not record.fields.get(name)}
                        yield replace(record, fields=record.fields | missing)
                    else:
                        yield record
        except OSError as error:
            about = {"name": Path(error.filename or self.path).name, "cause": error.strerror}
            raise Invalid(_("Cannot read %(name)s: %(cause)s.") % about) from error

    def _take_note(self, record: Keyed) -> None:
        name, copy = _name_of(record), _copy_of(record, self.total)
        self._best[name] = max(copy, self._best.get(name, copy))
        if isinstance(record, MemoryRecord) and record.successor:
            self.superseded.append(record)

    def _unless_outdone(self, record: Keyed, position: int) -> Record:
        copy = _copy_of(record, position)
        best = self._best.get(_name_of(record), copy)
        if best == copy or not _is_sound(record):
            return record
        if record.key and isinstance(record, MemoryRecord) and copy.changed_at == best.changed_at:
            # Nothing says that one replaces the other, so the id was only used twice.
            return replace(record, key="")
        return Skipped(place=record.place, reason=REPEATED)


def key_in_scope(key: str, record: Keyed) -> str:
    """One file can be imported for several users or agents."""
    return digest_of("record", key, *(str(record.fields.get(name) or "") for name in ("user_id", "agent_id")))


def _is_sound(record: Keyed) -> bool:
    """One that will be rejected must not put another out."""
    try:
        draft = parse(MemoryDraft if isinstance(record, MemoryRecord) else ConversationDraft, record.fields)
    except Invalid:
        return False
    return isinstance(draft, ConversationDraft) or not holds_secret(draft)


def _name_of(record: Keyed) -> str:
    if record.key:
        return key_in_scope(record.key, record)
    if isinstance(record, ConversationRecord):
        return digest_of(repr(record.fields))
    labels = ("user_id", "agent_id", "run_id", "kind", "tier", "applies_when")
    return digest_of(normalise(str(record.fields.get("text"))), *(str(record.fields.get(name)) for name in labels))


def _copy_of(record: Keyed, position: int) -> Copy:
    weight = record.status in LIVE_STATUSES if isinstance(record, MemoryRecord) else len(record.fields.get("turns", ()))
    return Copy(record.changed_at.timestamp() if record.changed_at else float("-inf"), weight, -position)
