"""The backup file: one versioned, engine-neutral stream of rows. `docs/backup-format.md` has its layout."""

from memoryhub.archive.checksums import checksum_of
from memoryhub.archive.encryption import ENCRYPTED_SUFFIX, LockedBackup, encrypting
from memoryhub.archive.envelope import SUFFIX, BadBackup, NewerBackup
from memoryhub.archive.manifest import Manifest, Section
from memoryhub.archive.reader import ArchiveReader, open_archive
from memoryhub.archive.tally import Tally
from memoryhub.archive.writer import ArchiveWriter

__all__ = [
    "ENCRYPTED_SUFFIX",
    "SUFFIX",
    "ArchiveReader",
    "ArchiveWriter",
    "BadBackup",
    "LockedBackup",
    "Manifest",
    "NewerBackup",
    "Section",
    "Tally",
    "checksum_of",
    "encrypting",
    "open_archive",
]
