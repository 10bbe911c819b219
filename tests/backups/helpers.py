import os
import subprocess
import sys
from contextlib import contextmanager

import pyrage
import zstandard
from django.apps import apps
from django.conf import settings

from memoryhub.accounts.workspaces import ensure_workspace
from memoryhub.backups.creating import create_backup
from memoryhub.backups.file import BackupWriter, open_backup
from memoryhub.backups.keys import all_keys
from memoryhub.backups.tables import Loading, latest_schema
from memoryhub.conflicts.comparing import compare_next
from memoryhub.core.access import COMMAND_LINE, Actor
from memoryhub.housekeeping import keep_house
from memoryhub.memories.conversations import archive_conversation
from memoryhub.memories.remembering import remember
from memoryhub.memories.signals import give_signal
from memoryhub.memories.usage import flush_recalls, recall
from memoryhub.models import Backup, Judgement
from memoryhub.restoring.installation import restore_backup
from memoryhub.review.decisions import decide
from memoryhub.review.policy import set_policy
from memoryhub.schemas import Choice, ConversationDraft, MemoryDraft, RecallQuery, SignalDraft
from memoryhub.schemas.policy import Policy
from memoryhub.vocabulary import ActorKind, Role

# Values that the engines spell differently, or that an escape could mangle.
AWKWARD_TEXT = 'Refunds within 14 days\t\\N "quoted" 100%s\r\n下載\u2028🦉 end'
AWKWARD_METADATA = {"zebra": 1e20, "a": [1.0, -0.0, 1e-7, 2**70, None, True], "鍵": {"b": "\\u0041\n", "aa": 0.1}}


def admin_of(name):
    workspace = ensure_workspace(name, author=COMMAND_LINE)
    return Actor(kind=ActorKind.MEMBER, name="ada", workspace=workspace, role=Role.ADMIN)


def write(actor, text, **fields):
    return remember(MemoryDraft(text=text, **fields), actor=actor).memory


def fill(actor):
    turn = {"speaker": "Bo", "text": "Can I still return the atlas?", "at": "2026-03-01T09:00:00Z"}
    conversation = archive_conversation(ConversationDraft(turns=[turn]), actor=actor)
    refunds = write(
        actor,
        AWKWARD_TEXT,
        conversation_id=conversation.id,
        observed_at="2026-03-01T09:00:00.000001+08:00",
        tags=["billing", "退款"],
        metadata=AWKWARD_METADATA,
    )
    give_signal(refunds.id, SignalDraft(kind="matters"), actor=actor)
    write(actor, "Deploys are on Tuesday")
    thursday = write(actor, "Deploys are on Thursday")
    compare_next(actor.workspace)
    decide(actor.workspace.proposals.get().id, Choice(action="keep", keep=thursday.id), actor=actor)
    actor.workspace.proposals.get().comments.create(text="Ask Bo 問一下", **actor.stamp())
    Judgement.objects.create(key="k", older=refunds, newer=thursday, rule="退款", scores=[-0.1, -3.0, -2.5])
    recall(RecallQuery(query="deploys"), actor=actor)
    flush_recalls()
    set_policy(Policy(archive_days=1), actor=actor)
    archive_conversation(ConversationDraft(turns=[turn]), actor=actor)
    keep_house(actor.workspace, grace=False)
    actor.workspace.notices.create(kind="drift", subject="scribe", details={"share": 0.5})
    refunds.withdrawn_claims.create(changeset=actor.workspace.changesets.first(), claim=refunds.claim())
    refunds.file_lines.create(folder=f"dir-{0:032}", path="CLAUDE.md", number=3, version=1)
    actor.workspace.withdrawals.create(target={"agent": "gone"}, state="undone", undone_by="ada", **actor.stamp())
    actor.workspace.imprints.create(key=refunds.repeat_key, item_id=refunds.id, after=1)


def stored_rows():
    """As the ORM reads them, which owes nothing to the backup's own reading."""
    replaced = [table.model._meta.label for table in latest_schema().tables if table.loading is Loading.REPLACE]
    return {label: list(apps.get_model(label).objects.order_by("pk").values()) for label in replaced}


def back_up():
    return create_backup(author=COMMAND_LINE, trigger=Backup.Trigger.MANUAL)


def restore(path):
    return restore_backup(author=COMMAND_LINE, path=path, overwrite_newer=True)


def plain_bytes(path):
    return zstandard.ZstdDecompressor().stream_reader(path.read_bytes(), read_across_frames=True).readall()


def opened(path):
    """As `plain_bytes`, of a file that this installation has encrypted."""
    packed = pyrage.decrypt(path.read_bytes(), all_keys())
    return zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).readall()


@contextmanager
def unplugged(drive):
    """Leaves the empty mount point."""
    away = drive.rename(drive.with_suffix(".away"))
    drive.mkdir()
    yield
    away.replace(drive)


def resealed(path, edit=lambda table, lines: lines, *, without=None, **manifest_changes):
    """A copy with a sound checksum, other rows, and the snapshot's counts and digests."""
    copy = path.parent.parent / "edited.jsonl.zst"
    with open_backup(path) as archive, copy.open("wb") as file:
        writer = BackupWriter(file)
        sections = []
        for old in archive.manifest.sections:
            if old.label != without:
                lines = edit(old.label, list(archive.lines(old.table)))
                new = writer.add_table(table=old.table, label=old.label, columns=old.columns, lines=lines)
                sections.append(new.model_copy(update={"rows": old.rows, "digest": old.digest}))
        writer.seal(archive.manifest.model_copy(update={"sections": tuple(sections), **manifest_changes}))
    return copy


def with_94_days(path):
    return resealed(path, lambda table, lines: [line.replace(b"14 days", b"94 days") for line in lines])


def leftovers():
    return [*settings.DATA_DIR.glob("*scratch*"), *settings.DATA_DIR.rglob("*.partial")]


def run_memoryhub(*arguments, data_folder, database_url=""):
    """The real command in another installation, with no terminal."""
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "memoryhub.settings",
        "MEMORYHUB_DATA_DIR": str(data_folder),
        "MEMORYHUB_DATABASE_URL": database_url,
    }
    command = [sys.executable, "-m", "memoryhub", *map(str, arguments)]
    return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
