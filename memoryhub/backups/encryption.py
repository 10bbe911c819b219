"""Wraps a backup in age's encryption. Plain bytes pass through a file with no name, which dies with its process."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import BinaryIO

import pyrage
from django.utils.translation import gettext as _
from pyrage import x25519

from memoryhub import environment
from memoryhub.backups.file_format import BadBackup
from memoryhub.backups.keys import all_keys, current_key, parse_keys
from memoryhub.errors import Invalid

_AGE_HEADER = b"age-encryption.org/"


class LockedBackup(Invalid):
    """The file may be sound, but no key at hand opens it."""


def encrypt(plain: BinaryIO, file: BinaryIO, key: x25519.Identity) -> None:
    with _Sink(file) as sink:
        pyrage.encrypt_io(plain, sink, [key.to_public()])


@contextmanager
def encrypting(file: BinaryIO) -> Iterator[BinaryIO]:
    """What is written in the block goes into the file at its end, encrypted."""
    key = current_key()
    with nameless_file() as plain:
        yield plain
        plain.seek(0)
        encrypt(plain, file, key)


def is_encrypted(file: BinaryIO) -> bool:
    file.seek(0)
    start = file.read(len(_AGE_HEADER))
    file.seek(0)
    return start == _AGE_HEADER


@contextmanager
def decrypted(file: BinaryIO, *, key: str = "") -> Iterator[BinaryIO]:
    """The file itself, unless it is encrypted. `key` is what a person gave; this installation's keys are tried too."""
    if not is_encrypted(file):
        yield file
        return
    with nameless_file() as plain:
        _decrypt(file, plain, parse_keys(key) if key.strip() else [])
        plain.seek(0)
        yield plain


def nameless_file() -> BinaryIO:
    return TemporaryFile(dir=environment.data_folder())


def _decrypt(file: BinaryIO, plain: BinaryIO, given: list[x25519.Identity]) -> None:
    keys = [*given, *all_keys()]
    if not keys:
        raise _locked(given)
    with _Sink(plain) as sink:
        try:
            pyrage.decrypt_io(file, sink, keys)
        except (pyrage.DecryptError, OSError) as error:
            if "No matching keys" in str(error):
                raise _locked(given) from error
            raise BadBackup(_("The backup is damaged or truncated: it cannot be decrypted.")) from error


def _locked(given: list[x25519.Identity]) -> LockedBackup:
    if given:
        return LockedBackup(_("That key does not open the backup: it was encrypted with another one, or is damaged."))
    return LockedBackup(
        _(
            "The backup is encrypted, and this installation lacks its key. Give the key that was saved for it: "
            "with the upload or, for a command, with --key-file."
        )
    )


class _Sink:
    """Raises a failed write as what it was. pyrage renames the error or, for its last write, drops it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._failure: OSError | None = None

    def __enter__(self) -> "_Sink":
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._failure:
            raise self._failure

    def write(self, data: bytes) -> int:
        try:
            return self._file.write(data)
        except OSError as error:
            self._failure = error
            raise
