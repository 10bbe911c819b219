"""Tells a user whom only backups hold from an id that was mistyped."""

import logging
from contextlib import closing

from memoryhub.backups.file import open_backup
from memoryhub.backups.values import row_of
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.erasure.erasing import restores_of
from memoryhub.erasure.reach import user_labels
from memoryhub.errors import Refusal
from memoryhub.models import Backup, Conversation, Memory

logger = logging.getLogger(__name__)
TABLES = (Memory._meta.db_table, Conversation._meta.db_table)


def is_only_in_backups(actor: Actor, user_id: str) -> bool:
    """Only a restore drops a user without a trace, and then the last backup before that restore has them."""
    access.require_admin(actor)
    user_id = user_id.strip()
    restores = list(restores_of(actor.workspace).values_list("created_at", flat=True))
    if not restores or any(label.strip() == user_id for label in user_labels(actor.workspace)):
        return False
    backups = [backup for backup in Backup.objects.verified() if backup.has_file]
    last_before = {next((one for one in backups if one.created_at < moment), None) for moment in restores}
    return any(_holds(backup, actor.workspace.slug, user_id) for backup in last_before if backup)


def _holds(backup: Backup, slug: str, user_id: str) -> bool:
    """One that cannot be read may hold anyone."""
    try:
        with open_backup(backup.path) as archive:
            for section in archive.manifest.sections:
                if section.table in TABLES:
                    workspace, user = map(section.columns.index, ("workspace_id", "user_id"))
                    with closing(archive.lines(section.table)) as lines:
                        if any(row[workspace] == slug and row[user].strip() == user_id for row in map(row_of, lines)):
                            return True
    except Refusal as refusal:
        logger.warning("Cannot look for a user in %s: %s", backup.file_name, refusal)
        return True
    return False
