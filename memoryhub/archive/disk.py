import os
from pathlib import Path


def sync_folder(folder: Path) -> None:
    """Makes a rename survive a power cut. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
