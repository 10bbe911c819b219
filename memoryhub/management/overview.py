"""What `memoryhub --help` prints. Django's own list would add dozens of commands, some of which destroy data."""

from pathlib import Path

import django
from django.core.management import find_commands, load_command_class

import memoryhub


def overview() -> str:
    django.setup()
    names = sorted(find_commands(str(Path(__file__).parent)))
    width = max(map(len, names)) + 2
    commands = [f"  {name:{width}}{load_command_class('memoryhub', name).help}" for name in names]
    return "\n".join([f"{memoryhub.__doc__}\n", *commands, "\nFor a command's options: memoryhub COMMAND --help"])
