"""Backups that prove themselves, and restore. They span workspaces, so a door admits only the owner to them."""

from memoryhub.actions.backups.create import create_backup, request_backup, run_backup_job
from memoryhub.actions.backups.restore import Restoration, restore_backup
from memoryhub.actions.backups.verify import Verification, verify_backup

__all__ = [
    "Restoration",
    "Verification",
    "create_backup",
    "request_backup",
    "restore_backup",
    "run_backup_job",
    "verify_backup",
]
