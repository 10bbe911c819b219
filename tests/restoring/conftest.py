from tests.backups.conftest import ada, backup, backup_folder  # noqa: F401
