"""Reads and writes the backup file. `docs/backups.md` has its layout."""

import hashlib
import io
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import zstandard
from django.utils.translation import gettext as _
from pydantic import ValidationError

from memoryhub.backups.encryption import decrypted
from memoryhub.backups.file_format import BadBackup, Frame, Manifest, Section, Tally, footer, header, unseal
from memoryhub.errors import NotFound, Unavailable
from memoryhub.limits import BACKUP_ROW_BYTES

# Room for a team of tens of thousands. A small file could otherwise unpack to gigabytes.
_MOST_MANIFEST_BYTES = 16 << 20
_CHUNK_BYTES = 1 << 20


class BackupReader:
    """Checks the whole file against its checksum before it hands out anything."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        offset, length = unseal(file)
        with self._unpacking(offset, length) as frame:
            text = frame.read(_MOST_MANIFEST_BYTES)
        try:
            self.manifest = Manifest.model_validate_json(text)
        except ValidationError as error:
            raise BadBackup(_("The backup is damaged: its manifest cannot be read.")) from error
        if any(frame.offset + frame.length > offset for frame in self.manifest.frames):
            raise BadBackup(_("The backup is damaged: its manifest points beyond its tables."))

    def lines(self, table: str) -> Generator[bytes, None, None]:
        """The rows of one of the manifest's tables."""
        yield from self._lines({section.table: section for section in self.manifest.sections}[table], table)

    def ledger_lines(self) -> Iterator[bytes]:
        if self.manifest.ledger:
            yield from self._lines(self.manifest.ledger, _("the ledger"))

    def packed(self, frame: Frame) -> Iterator[bytes]:
        part = _Slice(self._file, frame.offset, frame.length)
        return iter(lambda: part.read(_CHUNK_BYTES), b"")

    def _lines(self, frame: Frame, name: str) -> Iterator[bytes]:
        with self._unpacking(frame.offset, frame.length) as unpacked:
            while line := unpacked.readline(BACKUP_ROW_BYTES + 1):
                if len(line) > BACKUP_ROW_BYTES:
                    message = _("A row of %(what)s unpacks to more than the limit of %(most)s bytes.")
                    raise BadBackup(message % {"what": name, "most": f"{BACKUP_ROW_BYTES:,}"})
                yield line

    @contextmanager
    def _unpacking(self, offset: int, length: int) -> Iterator[io.BufferedReader]:
        frame = cast(BinaryIO, _Slice(self._file, offset, length))
        try:
            yield io.BufferedReader(cast(io.RawIOBase, zstandard.ZstdDecompressor().stream_reader(frame)))
        except zstandard.ZstdError as error:
            raise BadBackup(_("The backup is damaged: it cannot be decompressed.")) from error


class _Slice:
    """Part of a file, so that the decompressor stops at the end of one frame."""

    def __init__(self, file: BinaryIO, offset: int, length: int) -> None:
        self._file, self._offset, self._end = file, offset, offset + length

    def read(self, size: int) -> bytes:
        self._file.seek(self._offset)
        data = self._file.read(min(size, self._end - self._offset))
        self._offset += len(data)
        return data


class BackupWriter:
    """Writes front to back and never seeks, so that the destination may be any stream."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offset = 0
        self._checksum = hashlib.sha256()
        self._write(header())

    def add_table(self, *, table: str, label: str, columns: Sequence[str], lines: Iterable[bytes]) -> Section:
        offset = self._offset
        tally = self._write_frame(lines)
        return Section(
            table=table,
            label=label,
            columns=tuple(columns),
            rows=tally.rows,
            digest=tally.digest,
            offset=offset,
            length=self._offset - offset,
        )

    def copy_table(self, archive: BackupReader, section: Section) -> Section:
        offset = self._offset
        for chunk in archive.packed(section):
            self._write(chunk)
        return section.model_copy(update={"offset": offset})

    def add_ledger(self, ledger: bytes) -> Frame:
        offset = self._offset
        self._write_frame([ledger])
        return Frame(offset=offset, length=self._offset - offset)

    def seal(self, manifest: Manifest) -> None:
        manifest_offset = self._offset
        self._write_frame([manifest.model_dump_json().encode() + b"\n"])
        self._write(footer(manifest_offset))
        self._file.write(self._checksum.digest())

    def _write_frame(self, lines: Iterable[bytes]) -> Tally:
        tally = Tally()
        # In a thread of its own, while this one reads the next rows.
        frame = zstandard.ZstdCompressor(write_checksum=True, threads=1).compressobj()
        for line in lines:
            tally.add(line)
            if block := frame.compress(line):
                self._write(block)
        self._write(frame.flush())
        return tally

    def _write(self, data: bytes) -> None:
        self._file.write(data)
        self._checksum.update(data)
        self._offset += len(data)


@contextmanager
def open_backup(path: Path, *, key: str = "") -> Iterator[BackupReader]:
    with _open(path) as file, decrypted(file, key=key) as plain:
        yield BackupReader(plain)


def write_with_ledger(path: Path, destination: BinaryIO, ledger: bytes) -> None:
    """The backup's plain bytes, with the ledger of erasures inside. Its tables are not unpacked."""
    with open_backup(path) as archive:
        writer = BackupWriter(destination)
        sections = tuple(writer.copy_table(archive, section) for section in archive.manifest.sections)
        writer.seal(archive.manifest.model_copy(update={"sections": sections, "ledger": writer.add_ledger(ledger)}))


def _open(path: Path) -> BinaryIO:
    try:
        if path.is_dir():
            raise BadBackup(_("%(path)s is a folder; name one backup file.") % {"path": path})
        if path.exists() and not path.is_file():
            raise BadBackup(_("%(path)s is not a regular file.") % {"path": path})
        return path.open("rb")
    except FileNotFoundError as error:
        raise NotFound(_("There is no file at %(path)s.") % {"path": path}) from error
    except OSError as error:
        raise Unavailable(_("Cannot read %(name)s: %(cause)s.") % {"name": path, "cause": error.strerror}) from error
