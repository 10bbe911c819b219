from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import ClassVar

from django.db.models import Exists, OuterRef
from django.utils import timezone

from memoryhub.actions.cards import FOUND_BY_COMPARING, FOUND_BY_HOUSEKEEPING, Finding
from memoryhub.actions.proposals.base import Handler
from memoryhub.models import Memory, Proposal, ProposalItem, Workspace
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.queries.housekeeping import Survey
from memoryhub.queries.paging import in_chunks
from memoryhub.vocabulary import ProposalKind, ProposalStatus

MOST_PER_CARD = 25
# Confidences that show at a low, a normal and a high sensitivity.
SURE, UNSURE, NEAR_MISS = 0.9, 0.6, 0.4
CLEAN_UPS = (ProposalKind.EXPIRE, ProposalKind.PRUNE, ProposalKind.DEMOTE)
RESPITE = timedelta(days=30)


class Housekeeper(Handler):
    """A kind that is found by looking over a whole workspace."""

    unsure_rules: ClassVar[tuple[str, ...]] = ()
    """Those that a low sensitivity leaves out."""

    def confidence(self, rule: str) -> float:
        return UNSURE if rule in self.unsure_rules else SURE

    @abstractmethod
    def find(self, survey: Survey) -> Iterator[Finding]:
        """Runs without the workspace's lock, and changes nothing."""

    def eligible(self, workspace: Workspace) -> MemoryQuerySet:
        """The active memories that are on no worker's open card, and on no settled one of this kind."""
        busy = ProposalItem.objects.filter(
            proposal__kind__in=(*FOUND_BY_HOUSEKEEPING, *FOUND_BY_COMPARING), proposal__status=ProposalStatus.OPEN
        )
        # What a reviewer has just kept from one kind of clean-up is not offered under another.
        kept = ProposalItem.objects.unchanged().filter(
            proposal__kind__in=CLEAN_UPS,
            proposal__status=ProposalStatus.REJECTED,
            proposal__closed_at__gt=timezone.now() - RESPITE,
        )
        return Memory.objects.active().filter(
            ~Exists(busy.filter(memory=OuterRef("pk"))),
            ~Exists(kept.filter(memory=OuterRef("pk"))),
            ~Exists(self.settled_items().filter(memory=OuterRef("pk"))),
            workspace=workspace,
        )

    def is_current(self, workspace: Workspace, finding: Finding) -> bool:
        """Asked under the lock: whether nothing has overtaken the finding since it was made."""
        seen = {memory.id: memory.version for memory in finding.memories}
        return dict(self.eligible(workspace).filter(pk__in=seen).values_list("id", "version")) == seen

    def grouped(self, survey: Survey, flagged: Iterable[tuple[str, Memory]]) -> Iterator[Finding]:
        """Cards of one rule and one user. An arc that a person made is offered whole or not at all."""
        groups: defaultdict[tuple[str, str, str], list[Memory]] = defaultdict(list)
        for rule, memory in flagged:
            key = (rule, memory.user_id, memory.arc)
            groups[key].append(memory)
            if len(groups[key]) == (survey.arc_sizes.get(memory.arc) if memory.arc else MOST_PER_CARD):
                yield Finding(self.kind, rule, groups.pop(key), self.confidence(rule))
        for (rule, _user_id, arc), memories in groups.items():
            if not arc:
                yield Finding(self.kind, rule, memories, self.confidence(rule))


def each(memories: MemoryQuerySet) -> Iterator[Memory]:
    for chunk in in_chunks(memories):
        yield from chunk


def survey_for(proposal: Proposal) -> Survey:
    return Survey(proposal.workspace, among=proposal.memories)
