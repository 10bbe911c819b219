"""What housekeeping may offer, and what it must leave alone."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from enum import StrEnum, auto
from functools import cached_property
from operator import itemgetter
from uuid import UUID

from django.db.models import BooleanField, Count, ExpressionWrapper, Max, Q
from django.utils import timezone

from memoryhub.core.paging import batched
from memoryhub.language.noise import noise_rule
from memoryhub.models import Memory, ProposalItem, RecallTally, Signal, Workspace
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.schemas.policy import Policy
from memoryhub.scoring import trust
from memoryhub.vocabulary import LIVE_STATUSES, Kind, ProposalKind, ProposalStatus, SignalKind, Source, Status, Tier

# These rest on traces, and leave by a challenge or an answer.
NEVER_NOISE = (Kind.LESSON, Kind.QUESTION)

# The rule of an `expire` proposal that only warns that a memory in use is about to lapse.
LAPSING = "lapsing"
TEXTS_PER_READ = 5000


class PruneRule(StrEnum):
    NO_CLAIM = auto()
    LOW_TRUST = auto()
    OVER_BUDGET = auto()


class Survey:
    """A workspace as of one moment. `among` narrows its queries, when only a few memories will be asked about."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        grace: bool = True,
        policy: Policy | None = None,
        among: Sequence[Memory] | None = None,
    ) -> None:
        self.workspace = workspace
        self.policy = policy or workspace.policy
        self.now = timezone.now()
        self.grace = timedelta(days=self.policy.grace_days if grace else 0)
        self._among = among

    def is_past_grace(self, memory: Memory) -> bool:
        return memory.created_at <= self.now - self.grace

    def is_important(self, memory: Memory) -> bool:
        return _claim_to_be_spared(memory) >= self.policy.spare_from_importance

    def importance_around(self, conversation_id: UUID | None, arc: str) -> float:
        """That of the most important memory in the conversation or the arc."""
        conversations, arcs = self._arc_importances
        return max(conversations.get(conversation_id, 0.0), arcs.get(arc, 0.0))

    def spares(self, memory: Memory) -> bool:
        """Housekeeping never touches an important memory or its arc."""
        around = self.importance_around(memory.conversation_id, memory.arc)
        return self.is_important(memory) or around >= self.policy.spare_from_importance

    def last_used(self, memory: Memory) -> datetime | None:
        return self.last_uses.get(memory.id)

    def is_in_use(self, memory: Memory) -> bool:
        last_used = self.last_used(memory)
        return last_used is not None and last_used >= self.now - timedelta(days=self.policy.unused_days)

    def trust_in(self, memory: Memory) -> float:
        """Without the cost of a dispute: that is for the conflict's proposal to settle."""
        return trust.score(memory.support, self.now)

    def may_set_aside(self, memory: Memory) -> bool:
        return memory.kind not in NEVER_NOISE and not self.spares(memory)

    def prune_rule(self, memory: Memory) -> PruneRule | None:
        """Why the memory counts as noise, if it does, whatever its age."""
        if memory.backing == Source.CONFIRMED or not self.may_set_aside(memory):
            return None
        # In an agent's file, a heading or a code fence holds the other lines together.
        if noise_rule(memory.text) and not memory.address:
            return PruneRule.NO_CLAIM
        if self.trust_in(memory) < self.policy.prune_below_trust and not self.is_in_use(memory):
            return PruneRule.LOW_TRUST
        return None

    def prunes_for_room(self, memory: Memory) -> bool:
        """What goes first when the budget is tight."""
        return self.trust_in(memory) < trust.HIGH and memory.backing != Source.CONFIRMED and self._is_idle(memory)

    def demotes_for_room(self, memory: Memory) -> bool:
        return self.trust_in(memory) >= trust.HIGH and self._is_idle(memory)

    def _is_idle(self, memory: Memory) -> bool:
        return self.may_set_aside(memory) and not self.is_in_use(memory)

    def excess(self, *, counting_open_cards: bool = True) -> int:
        """How many active memories the budget has no room for."""
        if self.policy.memory_budget is None:
            return 0
        active = self._memories.active()
        if counting_open_cards:
            leaving = ProposalItem.objects.filter(
                proposal__workspace=self.workspace,
                proposal__status=ProposalStatus.OPEN,
                proposal__kind__in=(ProposalKind.PRUNE, ProposalKind.DEMOTE),
            )
            active = active.exclude(pk__in=leaving.values("memory_id"))
        return max(active.count() - self.policy.memory_budget, 0)

    @cached_property
    def arc_sizes(self) -> dict[str, int]:
        """Of the arcs that people made."""
        return dict(self._memories.active().exclude(arc="").values_list("arc").annotate(size=Count("id")))

    @cached_property
    def needed_conversations(self) -> set[UUID]:
        """Those that an important memory came from, or that a lesson or an open question rests on."""
        resting = self._memories.with_status(*LIVE_STATUSES, Status.DISABLED).filter(kind__in=NEVER_NOISE)
        bar, (conversations, _arcs) = self.policy.spare_from_importance, self._arc_importances
        important = {one for one, importance in conversations.items() if one and importance >= bar}
        return important | {trace for memory in resting for trace in memory.traces}

    @property
    def _memories(self) -> MemoryQuerySet:
        return Memory.objects.filter(workspace=self.workspace)

    @cached_property
    def _arc_importances(self) -> tuple[dict[UUID | None, float], dict[str, float]]:
        candidates = self._memories.with_status(*LIVE_STATUSES).filter(Q(weight_level__gt=0) | Q(tier=Tier.IDENTITY))
        # A memory also belongs to each conversation in which it was said again, or that a merge brought.
        repeats = Signal.objects.standing().filter(memory__in=candidates).exclude(conversation_id=None)
        if self._among is not None:
            conversations = {memory.conversation_id for memory in self._among if memory.conversation_id}
            arcs = {memory.arc for memory in self._among if memory.arc}
            repeats = repeats.filter(conversation_id__in=conversations)
            candidates = candidates.filter(
                Q(conversation__in=conversations) | Q(arc__in=arcs) | Q(pk__in=repeats.values("memory_id"))
            )
        claims = {memory: _claim_to_be_spared(memory) for memory in candidates}
        by_id = {memory.id: claim for memory, claim in claims.items()}
        origins = [
            *((memory.conversation_id, claim) for memory, claim in claims.items() if memory.conversation_id),
            *((one, by_id.get(key, 0.0)) for key, one in repeats.values_list("memory_id", "conversation_id")),
        ]
        in_arcs = [(memory.arc, claim) for memory, claim in claims.items() if memory.arc]
        # Sorted by importance, so that the greatest for each is the one that stays.
        return dict(sorted(origins, key=itemgetter(1))), dict(sorted(in_arcs, key=itemgetter(1)))

    @cached_property
    def last_uses(self) -> dict[UUID, datetime]:
        of_ours = Q(memory__workspace=self.workspace) if self._among is None else Q(memory__in=self._among)
        recalls = RecallTally.objects.filter(of_ours).values_list("memory_id").annotate(last=Max("last_at"))
        helped = (
            Signal.objects.filter(of_ours, kind=SignalKind.HELPED).values_list("memory_id").annotate(last=Max("at"))
        )
        # Sorted by time, so that the latest use of each memory is the one that stays.
        return dict(sorted([*recalls, *helped], key=lambda use: use[1]))


def _claim_to_be_spared(memory: Memory) -> float:
    return 1.0 if memory.pinned else memory.importance


def surely_trusted(bar: float, now: datetime) -> Q:
    """Memories whose trust, disputes aside, is at least `bar`. That of some others is too."""
    sure = Q(pk__in=())
    for backing, credit in trust.CREDIT.items():
        uncontradicted = Q(backing=backing, support_level__gte=credit.start)
        if credit.start * trust.KEPT_FOR_GOOD >= bar:
            sure |= uncontradicted
        elif credit.start > bar:
            sure |= uncontradicted & Q(supported_at__gt=now - trust.time_to_fall(backing, to=bar))
    return sure


def surely_doubted(bar: float, now: datetime) -> Q:
    """Memories whose trust is below `bar`. That of some others is too."""
    sure = Q(support_level__lt=bar)
    for backing, credit in trust.CREDIT.items():
        if credit.start * trust.KEPT_FOR_GOOD < bar < credit.start:
            aged = Q(supported_at__lt=now - trust.time_to_fall(backing, to=bar))
            sure |= aged & Q(backing=backing, support_level__lte=credit.start)
    return sure


def prefiltered(
    workspace: Workspace, memories: MemoryQuerySet, *, wording: Callable[[str], object], or_else: Q
) -> Iterator[Memory]:
    """Those of `memories` that are active and pass either test, by id. Of the others, only the text is read."""
    active = workspace.memories.active().annotate(passes=ExpressionWrapper(or_else, BooleanField()))
    rows = rest = active.order_by("pk").values_list("pk", "text", "passes")
    while chunk := list(rest[:TEXTS_PER_READ]):
        for ids in batched(key for key, text, passes in chunk if passes or wording(text)):
            yield from memories.filter(pk__in=ids).order_by("pk")
        rest = rows.filter(pk__gt=chunk[-1][0])
