import io

import pytest
from django.utils import timezone

from memoryhub.backups.downloads import download_backup, record_upload
from memoryhub.backups.erased import out_of_reach
from memoryhub.backups.file import BackupReader
from memoryhub.backups.key_choices import decline_encryption
from memoryhub.backups.rewriting import run_rewrite_job
from memoryhub.erasure.erasing import erase_memory
from memoryhub.erasure.ledger import ledger_path
from memoryhub.errors import Outdated
from memoryhub.models import Backup
from tests.backups.helpers import admin_of, back_up, write

pytestmark = pytest.mark.slow


@pytest.fixture
def ada():
    actor = admin_of("Harbour Books")
    decline_encryption(author=actor)
    return actor


def download(backup, author):
    with download_backup(backup.id, author=author).file as file:
        return BackupReader(io.BytesIO(file.read()))


def test_a_download_waits_for_its_rewrite_and_carries_the_ledger_of_today(ada):
    memory = write(ada, "Bo keeps a quokka")
    backup = back_up()
    erase_memory(memory.id, actor=ada)

    with pytest.raises(Outdated, match="once it has been rewritten"):
        download(backup, ada)
    Backup.objects.update(rewrite_error="The disk is full.")
    with pytest.raises(Outdated, match=r"could not be rewritten\. The disk is full"):
        download(backup, ada)

    run_rewrite_job("")
    archive = download(backup, ada)
    assert b"".join(archive.ledger_lines()) == ledger_path().read_bytes()
    assert (b"quokka" in b"".join(archive.lines("memoryhub_memory")), out_of_reach()) == (False, [])


def test_only_files_that_held_the_words_are_out_of_reach_and_they_outlive_the_catalogue(ada):
    before = back_up()
    memory = write(ada, "Bo keeps a quokka")
    during = back_up()
    download(before, ada), download(during, ada)
    record_upload("from-the-laptop.age", snapshot_at=timezone.now(), author=ada)
    later = erase_memory(write(ada, "Mei sails").id, actor=ada)
    erasure = erase_memory(memory.id, actor=ada)
    Backup.objects.all().delete()

    named = [(file.name, file.entry.actor_name) for file in out_of_reach(erasure)]
    assert (named, out_of_reach(later)) == ([("from-the-laptop.age", "ada"), (during.file_name, "ada")], [])
