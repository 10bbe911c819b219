from typing import Any

from django.core.management import CommandParser

from memoryhub.actions.comparing import compare_next
from memoryhub.actions.housekeeping import keep_house
from memoryhub.management.base import HubCommand
from memoryhub.models import Proposal, Workspace


class Command(HubCommand):
    help = "Run every proposer in every workspace now, and exit when they are done."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--index-only", action="store_true", help="finish the indexing, and propose nothing")
        parser.add_argument("--no-grace", action="store_true", help="consider new memories for housekeeping too")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, index_only: bool, no_grace: bool, json: bool, **options: Any) -> None:
        # Keywords are indexed by the write itself, so there is no indexing to wait for.
        if not index_only:
            for workspace in Workspace.objects.all():
                self.stderr.write(f"Scanning {workspace}.", style_func=str)
                keep_house(workspace, grace=not no_grace)
                while compare_next(workspace):
                    pass
        waiting = Proposal.objects.open().count()
        if json:
            self.print_json({"models": False, "judged_pairs": 0, "open_proposals": waiting})
        else:
            self.stdout.write(f"Scanned by rules, without models. Open proposals: {waiting}.")
