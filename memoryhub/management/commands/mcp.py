from typing import Any

from django.core.management import BaseCommand, CommandParser

from memoryhub.mcp import bridge


class Command(BaseCommand):
    """Lists the bridge in `memoryhub help`. `__main__` starts it directly, since the settings make a data folder."""

    help = bridge.HELP
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        bridge.add_arguments(parser)

    def handle(self, *args: Any, url: str | None, token: str | None, **options: Any) -> None:
        bridge.run(url=url, token=token)
