from collections.abc import Callable
from operator import attrgetter
from typing import Any

from django.core.management import CommandParser

from memoryhub.actions.embedding import notice_missing_vectors
from memoryhub.actions.fetching import fetch_models
from memoryhub.actions.housekeeping import keep_house
from memoryhub.errors import Unavailable
from memoryhub.management.base import HubCommand
from memoryhub.models import Judgement, Proposal, Workspace
from memoryhub.queries.engines import Lines, engine_status, lines_in
from memoryhub.vocabulary import JobKind
from memoryhub.worker.runner import help_with


class Command(HubCommand):
    help = "Finish all indexing, run every proposer in every workspace, and exit when that is done."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--index-only", action="store_true", help="finish the indexing, and propose nothing")
        parser.add_argument("--no-grace", action="store_true", help="consider new memories for housekeeping too")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, index_only: bool, no_grace: bool, json: bool, **options: Any) -> None:
        try:
            fetch_models(self.report_download)
        except Unavailable as refusal:
            self.report(str(refusal))
        status = engine_status()
        has_models = status.searches_by_meaning if index_only else status.judges
        if not has_models:
            self.report("The models cannot be had, so keywords and rules serve.")
        for workspace in Workspace.objects.all():
            if status.searches_by_meaning:
                notice_missing_vectors(workspace)
                self._finish(workspace, JobKind.EMBED, attrgetter("to_embed"))
            if index_only:
                continue
            if status.judges:
                self._finish(workspace, JobKind.JUDGE, attrgetter("to_judge"))
            self._finish(workspace, JobKind.COMPARE, attrgetter("to_compare"))
            keep_house(workspace, grace=not no_grace)
        waiting = Proposal.objects.open().count()
        if json:
            self.print_json(
                {"models": has_models, "judged_pairs": Judgement.objects.count(), "open_proposals": waiting}
            )
        else:
            self.stdout.write(f"Done. Open proposals: {waiting}.")

    def _finish(self, workspace: Workspace, kind: JobKind, left_in: Callable[[Lines], int]) -> None:
        reported = 0
        while left := left_in(lines_in(workspace)):
            if left != reported:
                self.report(f"{workspace}: {left} to {kind}.")
                reported = left
            help_with(kind, workspace.slug)
