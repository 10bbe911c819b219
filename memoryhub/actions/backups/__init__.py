"""Backups that prove themselves. They span workspaces, so a door admits only the owner to them."""

from memoryhub.actions.backups.copying import copy_ledger
from memoryhub.actions.backups.create import create_backup, request_backup, run_backup_job
from memoryhub.actions.backups.safeguards import safeguard
from memoryhub.actions.backups.verify import Verification, verify_backup

__all__ = [
    "Verification",
    "copy_ledger",
    "create_backup",
    "request_backup",
    "run_backup_job",
    "safeguard",
    "verify_backup",
]
