from typing import Any

from django.core.management import BaseCommand, CommandParser

from memoryhub.management import doctor


class Command(BaseCommand):
    """Lists the doctor in `memoryhub help`. `__main__` starts it directly, since the settings may be what is wrong."""

    help = doctor.HELP
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        doctor.add_arguments(parser)

    def handle(self, *args: Any, as_json: bool, **options: Any) -> None:
        doctor.run(as_json=as_json)
