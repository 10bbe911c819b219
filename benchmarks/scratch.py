"""Import this first. It sets Django up on an empty SQLite store that is gone when the process ends."""

import atexit
import os
import shutil
import tempfile

import django

FOLDER = tempfile.mkdtemp(prefix="memoryhub-benchmark-")
atexit.register(shutil.rmtree, FOLDER, ignore_errors=True)
os.environ.update(DJANGO_SETTINGS_MODULE="memoryhub.settings", MEMORYHUB_DATA_DIR=FOLDER, MEMORYHUB_DATABASE_URL="")
django.setup()
