"""A backup is verified or refused, whatever it holds.

An input is either a file, whose checksum is then put right, or a backup in plain lines: the manifest, and each
section followed by its rows. That is packed with the counts and digests of those rows, unless it states others.
"""

import hashlib
import io
import json
from contextlib import ExitStack, nullcontext
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from django.conf import settings
from django.db import transaction

from memoryhub.backups import verifying
from memoryhub.backups.databases import as_default, new_tables, scratch_database
from memoryhub.backups.file import BackupReader, BackupWriter, open_backup
from memoryhub.backups.file_format import header
from memoryhub.backups.tables import latest_schema
from memoryhub.errors import Refusal
from tests.backups.helpers import back_up
from tests.backups.test_file import TABLES, archive_of
from tests.fuzz.store import filled_store

COMPUTED = dict.fromkeys(["rows", "digest", "offset", "length"], "right")
_kept_open = ExitStack()


def seeds():
    filled_store()
    path = back_up().path
    yield path.read_bytes()
    yield archive_of(TABLES)
    yield in_plain_lines(path)


def in_plain_lines(path):
    with open_backup(path) as archive:
        lines = [archive.manifest.model_dump_json(exclude={"sections"}).encode() + b"\n"]
        for section in archive.manifest.sections:
            lines += [json.dumps(section.model_dump() | COMPUTED).encode() + b"\n", *archive.lines(section.table)]
    return b"".join(lines)


def packed(plain):
    first, *lines = io.BytesIO(plain)
    stated = []
    for line in lines:
        if line.startswith(b"{"):
            stated.append((json.loads(line), []))
        else:
            stated[-1][1].append(line)
    writer, sections = BackupWriter(file := io.BytesIO()), []
    for section, rows in stated:
        right = writer.add_table(table="", label="", columns=(), lines=rows).model_dump()
        sections.append({name: right[name] if value == "right" else value for name, value in section.items()})
    manifest = json.dumps(json.loads(first) | {"sections": sections})
    writer.seal(SimpleNamespace(model_dump_json=lambda: manifest))
    return file.getvalue()


def check(data):
    if data.startswith(header()[:4]):
        return _outcome(_read, data[:-32] + hashlib.sha256(data[:-32]).digest())
    try:
        content = packed(data)
    except (ValueError, TypeError, LookupError, RecursionError):
        return "not packed"
    return _outcome(_verify, content)


def _outcome(attempt, content):
    try:
        return attempt(content)
    except Refusal as refusal:
        return type(refusal).__name__


def _read(content):
    archive = BackupReader(io.BytesIO(content))
    for section in archive.manifest.sections:
        list(archive.lines(section.table))
    return "read"


def _verify(content):
    path = settings.DATA_DIR / "fuzzed.jsonl.zst"
    path.write_bytes(content)
    scratch = _scratch()
    with as_default(scratch), transaction.atomic(), verifying.reloaded(path):
        transaction.set_rollback(True)
    return "verified"


@cache
def _scratch():
    """To build the tables takes far longer than to fill them, so one database serves every input."""
    scratch, schema = _kept_open.enter_context(scratch_database()), latest_schema()
    with new_tables(scratch, schema):
        pass
    quick = {"scratch_database": lambda: nullcontext(scratch), "latest_schema": lambda: schema}
    unbuilt = {"new_tables": lambda *_: transaction.atomic(), "migrate": lambda *_: None}
    _kept_open.enter_context(patch.multiple(verifying, **quick, **unbuilt))
    return scratch
