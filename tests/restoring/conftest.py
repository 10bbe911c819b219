from tests.backups.conftest import ada, backup, backup_folder

__all__ = ["ada", "backup", "backup_folder"]
