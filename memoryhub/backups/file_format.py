"""The header that names the format and the footer that seals the file.

Both are skippable zstd frames, so `zstd -dc` reads a backup without memoryhub.
"""

import hashlib
import os
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from typing import BinaryIO, Self

from django.utils.translation import gettext as _
from pydantic import AwareDatetime, BaseModel, NonNegativeInt

from memoryhub.errors import Invalid
from memoryhub.schemas.team import Team

FORMAT = 2
SUFFIX = ".jsonl.zst"

_SKIPPABLE_FRAME = 0x184D2A50
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_CHUNK_BYTES = 1 << 20


_VERSION = struct.Struct("<I")
_OFFSET = struct.Struct("<Q")
_MODULUS = 1 << 256


class BadBackup(Invalid):
    """The file is not a whole backup, or does not reload as it was written."""


class NewerBackup(Invalid):
    """The file may be sound, but it takes a later memoryhub to read it."""


class Frame(BaseModel, frozen=True):
    offset: NonNegativeInt
    length: NonNegativeInt


class Section(Frame, frozen=True):
    """One table: what it held in the snapshot, and where its rows are in the file."""

    table: str
    label: str
    columns: tuple[str, ...]
    rows: NonNegativeInt
    digest: str


class Manifest(BaseModel, frozen=True):
    written_by: str
    snapshot_at: AwareDatetime
    # The last applied migration of each app, as (app, name).
    migrations: tuple[tuple[str, str], ...]
    sections: tuple[Section, ...]
    team: Team | None = None
    # Only a download has one.
    ledger: Frame | None = None

    @property
    def frames(self) -> tuple[Frame, ...]:
        return (*self.sections, self.ledger) if self.ledger else self.sections

    @property
    def counts(self) -> dict[str, int]:
        return {section.label: section.rows for section in self.sections}


@dataclass
class Tally:
    """A table's count and digest. The digest is a sum, so that no engine has to sort, or to sort alike."""

    rows: int = 0
    _sum: int = 0

    @classmethod
    def of(cls, lines: Iterable[bytes]) -> Self:
        tally = cls()
        for line in lines:
            tally.add(line)
        return tally

    def add(self, line: bytes) -> None:
        self.rows += 1
        self._sum += int.from_bytes(hashlib.sha256(line).digest())

    @property
    def digest(self) -> str:
        return f"{self._sum % _MODULUS:064x}"


def _frame_start(label: bytes, further_bytes: int) -> bytes:
    return struct.pack("<II", _SKIPPABLE_FRAME, len(label) + further_bytes) + label


_HEADER_START = _frame_start(b"memoryhub backup", _VERSION.size)
_FOOTER_START = _frame_start(b"memoryhub end", _OFFSET.size + _CHECKSUM_BYTES)
_HEADER_BYTES = len(_HEADER_START) + _VERSION.size
_FOOTER_BYTES = len(_FOOTER_START) + _OFFSET.size + _CHECKSUM_BYTES


def header() -> bytes:
    return _HEADER_START + _VERSION.pack(FORMAT)


def footer(manifest_offset: int) -> bytes:
    """The footer up to its last field, which is the SHA-256 of every byte before that field."""
    return _FOOTER_START + _OFFSET.pack(manifest_offset)


def unseal(file: BinaryIO) -> tuple[int, int]:
    """Checks every byte of the file, and returns the offset and length of its manifest."""
    size = file.seek(0, os.SEEK_END)
    version = _read_version(file)
    footer_offset = max(size - _FOOTER_BYTES, 0)
    file.seek(footer_offset)
    ending = file.read()
    sealed = ending.startswith(_FOOTER_START)
    # The checksum comes first, so that a damaged version number is not mistaken for a newer format.
    if sealed and _checksum(file, size - _CHECKSUM_BYTES) != ending[-_CHECKSUM_BYTES:]:
        raise BadBackup(_("The backup is damaged: its bytes do not match its checksum."))
    if version > FORMAT:
        message = _("The backup is in format %(version)s, newer than format %(known)s; upgrade memoryhub.")
        raise NewerBackup(message % {"version": version, "known": FORMAT})
    if not sealed:
        raise BadBackup(_("The backup is truncated, or its end is damaged."))
    (manifest_offset,) = _OFFSET.unpack_from(ending, len(_FOOTER_START))
    if manifest_offset > footer_offset:
        raise BadBackup(_("The backup is damaged: it has no manifest."))
    return manifest_offset, footer_offset - manifest_offset


def _read_version(file: BinaryIO) -> int:
    file.seek(0)
    beginning = file.read(_HEADER_BYTES)
    if not beginning:
        raise BadBackup(_("The backup is an empty file."))
    if not _HEADER_START.startswith(beginning[: len(_HEADER_START)]):
        raise BadBackup(_("The file is not a memoryhub backup, or its beginning is damaged."))
    if len(beginning) < _HEADER_BYTES:
        raise BadBackup(_("The backup is truncated."))
    return int(_VERSION.unpack_from(beginning, len(_HEADER_START))[0])


def _checksum(file: BinaryIO, length: int) -> bytes:
    file.seek(0)
    checksum = hashlib.sha256()
    for start in range(0, length, _CHUNK_BYTES):
        checksum.update(file.read(min(_CHUNK_BYTES, length - start)))
    return checksum.digest()
