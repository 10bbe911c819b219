import hashlib
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import zstandard

from memoryhub.archive import envelope
from memoryhub.archive.manifest import Manifest, Section
from memoryhub.archive.tally import Tally


class ArchiveWriter:
    """Writes front to back and never seeks, so that the destination may be any stream."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offset = 0
        self._checksum = hashlib.sha256()
        self._write(envelope.header())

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

    def seal(self, manifest: Manifest) -> None:
        manifest_offset = self._offset
        self._write_frame([manifest.model_dump_json().encode() + b"\n"])
        self._write(envelope.footer(manifest_offset))
        self._file.write(self._checksum.digest())

    def _write_frame(self, lines: Iterable[bytes]) -> Tally:
        tally = Tally()
        frame = zstandard.ZstdCompressor(write_checksum=True).compressobj()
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
