"""The real command line, whose restore waits before its commit until stdin closes."""

import os
import sys

import django

from memoryhub.__main__ import main

os.environ["DJANGO_SETTINGS_MODULE"] = "memoryhub.settings"
django.setup()

from memoryhub.restoring import installation  # noqa: E402

rebuild_index = installation.rebuild_index


def rebuild_and_halt(workspace):
    rebuild_index(workspace)
    print("halted", flush=True)
    sys.stdin.read()


installation.rebuild_index = rebuild_and_halt
main()
