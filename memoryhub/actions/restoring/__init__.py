from memoryhub.actions.restoring.installation import Restoration, restore_backup

__all__ = ["Restoration", "restore_backup", "run_restore_job"]


def run_restore_job(key: str) -> None: ...
