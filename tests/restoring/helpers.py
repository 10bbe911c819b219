import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from memoryhub.core.access import COMMAND_LINE
from memoryhub.erasure.ledger import LEDGER_NAME
from memoryhub.memories.editing import edit_memory
from memoryhub.models import Memory
from memoryhub.restoring.comparing import preview_restore
from memoryhub.restoring.installation import restore_backup
from memoryhub.restoring.preview import Part
from memoryhub.schemas import MemoryChanges


def elsewhere(work):
    """Runs it in another thread, and so on another connection."""

    def run():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        return pool.submit(run).result()


def move_to_new_machine(backup, settings, folder, *, with_ledger=True):
    """Leaves an empty database and data folder, and returns the path of the file that was brought along."""
    stick = folder / "stick"
    stick.mkdir()
    path = Path(shutil.copy(backup.path, stick))
    if with_ledger and (ledger := backup.path.with_name(LEDGER_NAME)).exists():
        shutil.copy(ledger, stick)
    call_command("flush", interactive=False)
    settings.DATA_DIR = folder / "new machine"
    settings.BACKUP_DIR = settings.DATA_DIR / "backups"
    settings.DATA_DIR.mkdir()
    return path


def restore_part(backup, *, overwrite_newer=True, **part):
    return restore_backup(author=COMMAND_LINE, path=backup.path, part=Part(**part), overwrite_newer=overwrite_newer)


def preview_of(backup, **part):
    return preview_restore(path=backup.path, part=Part(**part))


def reword(actor, memory, text):
    version = Memory.objects.get(pk=memory.id).version
    return edit_memory(memory.id, MemoryChanges(version=version, text=text), actor=actor).memory
