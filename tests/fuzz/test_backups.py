"""What fuzzing found in the backup reader, and that the harness still gets as far as a verified backup."""

import io
import json

import pytest

from memoryhub.backups.file import BackupReader
from memoryhub.backups.file_format import BadBackup
from memoryhub.backups.verifying import verify_backup
from tests.backups.helpers import admin_of, back_up, write
from tests.fuzz.backups import in_plain_lines, packed

pytestmark = pytest.mark.slow


@pytest.mark.django_db(transaction=True)
def test_a_value_that_misfits_is_refused_though_its_digest_is_right(tmp_path):
    write(admin_of("Harbour Books"), "The shop opens at nine", tags=["hours"])
    plain, tags, path = in_plain_lines(back_up().path), rb'"[\"hours\"]"', tmp_path / "forged"

    def verify(value):
        path.write_bytes(packed(plain.replace(tags, value)))
        return verify_backup(path)

    assert verify(tags).recalls == 1
    for misfit in (b"9223372036854775808", b'"%s"' % (b"[" * 2000 + b"]" * 2000), b'"null"'):
        with pytest.raises(BadBackup, match=r"does not fit|break a reference|their digest does not"):
            verify(misfit)


@pytest.mark.parametrize(
    ("section", "complaint"),
    [({"offset": 2**63}, "points beyond"), ({"length": 10**30}, "points beyond"), ({"label": "x" * 2**24}, "be read")],
)
def test_a_manifest_cannot_send_the_reader_astray(section, complaint):
    manifest = {"written_by": "a test", "snapshot_at": "2026-03-01T00:00:00Z", "migrations": []}
    sound = {"table": "notes", "label": "notes", "columns": [], "rows": 0, "digest": "", "offset": 0, "length": 0}
    content = packed(f"{json.dumps(manifest)}\n{json.dumps(sound | section)}\n".encode())

    with pytest.raises(BadBackup, match=complaint):
        BackupReader(io.BytesIO(content))
