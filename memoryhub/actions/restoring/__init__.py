"""Restores everything, one workspace or one memory. A backup spans workspaces, so a door admits only the owner."""

from memoryhub.actions.restoring.installation import Restoration, restore_backup
from memoryhub.actions.restoring.preview import preview_restore
from memoryhub.actions.restoring.runs import confirm_restore, request_preview, run_restore_job
from memoryhub.actions.restoring.source import NewerData

__all__ = [
    "NewerData",
    "Restoration",
    "confirm_restore",
    "preview_restore",
    "request_preview",
    "restore_backup",
    "run_restore_job",
]
