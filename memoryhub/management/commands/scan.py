from typing import Any

from django.core.management import CommandParser

from memoryhub.core import engines
from memoryhub.core.model_status import fetch_models, queue_sizes
from memoryhub.errors import Unavailable
from memoryhub.housekeeping import keep_house
from memoryhub.management.base import HubCommand
from memoryhub.models import Judgement, Proposal, Workspace
from memoryhub.search.embedding import notice_missing_vectors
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
        stages = {
            JobKind.EMBED: engines.has_embedder(),
            JobKind.JUDGE: bool(engines.has_judge() or engines.chat()) and not index_only,
            JobKind.COMPARE: not index_only,
        }
        kinds = [kind for kind, is_possible in stages.items() if is_possible]
        for workspace in Workspace.objects.all():
            notice_missing_vectors(workspace)
            self._finish(workspace, kinds)
            if not index_only:
                keep_house(workspace, grace=not no_grace)
                # Retiring a proposal puts its memories back in the queue.
                self._finish(workspace, kinds)
        has_models = (JobKind.EMBED if index_only else JobKind.JUDGE) in kinds
        if not has_models:
            self.report("The models cannot be had, so keywords and rules serve.")
        waiting = Proposal.objects.open().count()
        if json:
            self.print_json(
                {"models": has_models, "judged_pairs": Judgement.objects.count(), "open_proposals": waiting}
            )
        else:
            self.stdout.write(f"Done. Open proposals: {waiting}.")

    def _finish(self, workspace: Workspace, kinds: list[JobKind]) -> None:
        """Always the earliest stage that has work, since a later one can send memories back to it.

        A stage whose model fails is taken out of `kinds`. Its work stays in the queue.
        """
        reported = ""
        while True:
            lines = queue_sizes(workspace)
            left = {JobKind.EMBED: lines.to_embed, JobKind.JUDGE: lines.to_judge, JobKind.COMPARE: lines.to_compare}
            kind = next((kind for kind in kinds if left[kind]), None)
            if kind is None:
                return
            if (progress := f"{workspace}: {left[kind]} to {kind}.") != reported:
                self.report(reported := progress)
            try:
                help_with(kind, workspace.slug)
            except Unavailable as refusal:
                self.report(str(refusal))
                kinds[:] = [other for other in kinds if other not in (kind, JobKind.JUDGE)]
