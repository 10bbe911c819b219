from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from memoryhub.accounts import credentials
from memoryhub.core.access import COMMAND_LINE
from memoryhub.errors import NotFound
from memoryhub.management.base import HubCommand, reset_link
from memoryhub.models import User


class Command(HubCommand):
    help = "End a person's password and sessions, and print a one-time link at which they choose a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="their username")
        parser.add_argument("--remove-two-factor", action="store_true", help="also remove a lost second factor")

    def handle(self, *args: Any, name: str, remove_two_factor: bool, **options: Any) -> None:
        user = User.objects.filter(username=User.normalize_username(name)).first() if name.isprintable() else None
        if user is None:
            raise NotFound(f"Nobody has the username {name!r}.")
        with transaction.atomic():
            if remove_two_factor and not credentials.remove_two_factor(user, author=COMMAND_LINE):
                self.report(f"{user.username} had no second factor.")
            key = credentials.withdraw_password(user, author=COMMAND_LINE)
        self.report_usual_address()
        self.stdout.write(reset_link(key))
