import pytest

from memoryhub.backups.copying import choose_folder
from memoryhub.core.access import COMMAND_LINE
from tests.backups.helpers import admin_of, back_up, fill


@pytest.fixture(autouse=True)
def backup_folder(transactional_db, settings, tmp_path):
    """A snapshot has its own connection, so it sees only what a test has really committed."""
    settings.DATA_DIR = tmp_path
    settings.BACKUP_DIR = tmp_path / "backups"
    return settings.BACKUP_DIR


@pytest.fixture
def ada():
    """The admin of a workspace that has rows in every backed-up table."""
    actor = admin_of("Harbour Books")
    fill(actor)
    return actor


@pytest.fixture
def backup(ada):
    return back_up()


@pytest.fixture
def drive(backup_folder, tmp_path_factory):
    """The folder that the owner has chosen for second copies."""
    folder = tmp_path_factory.mktemp("drive")
    choose_folder(str(folder), author=COMMAND_LINE)
    return folder
