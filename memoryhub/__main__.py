"""The `memoryhub` command, which is also `python manage.py` and `python -m memoryhub`."""

import os
import sys
from importlib import import_module

from django.core.management import execute_from_command_line

from memoryhub import __version__
from memoryhub.errors import Refusal
from memoryhub.management.overview import overview


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        print(__version__)
        return
    if sys.argv[1:2] == ["mcp"]:
        # The bridge runs beside the agent, where loading the settings would make a data folder for nothing.
        from memoryhub.mcp import bridge

        bridge.main(sys.argv[2:])
        return
    # Whatever we write (database, backups, key) holds private content.
    os.umask(0o077)
    if sys.argv[1:2] == ["doctor"]:
        # The settings may be what is wrong.
        from memoryhub.management import doctor

        doctor.main(sys.argv[2:])
        return
    settings_module = os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
    try:
        import_module(settings_module)
    except Refusal as refusal:
        sys.exit(f"memoryhub: {refusal}")
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(overview())
        return
    execute_from_command_line(["memoryhub", *sys.argv[1:]])


if __name__ == "__main__":
    main()
