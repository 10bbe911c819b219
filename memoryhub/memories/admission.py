"""Which of an agent's writes wait for a reviewer. Routine ones go live; only risk is held."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from enum import StrEnum, auto
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic_core import to_jsonable_python

from memoryhub import limits
from memoryhub.core.access import Actor
from memoryhub.core.paging import batched
from memoryhub.errors import Outdated, TooMany
from memoryhub.language import terms
from memoryhub.memories.screening import unseen_destinations
from memoryhub.memories.vouching import vouched_among
from memoryhub.models import Conversation, Memory, Proposal, ProposalItem, Version, WithdrawnClaim, Workspace
from memoryhub.models.memories import Content
from memoryhub.models.prepared import prepared
from memoryhub.proposals import Finding, open_proposals
from memoryhub.screening.suspicion import SCREENED_FIELDS, is_suspect, is_unread_suspect
from memoryhub.vocabulary import (
    RAISED_BY_HAND,
    ActorKind,
    Event,
    Kind,
    ProposalKind,
    ProposalStatus,
    Source,
    Status,
    Tier,
)

# Only a reviewer can bring these back.
SET_ASIDE = (Status.SUPERSEDED, Status.DISABLED, Status.REJECTED, Status.DEMOTED)
ASKING = (ProposalKind.QUESTION, ProposalKind.CHALLENGE)
# Only a reviewer can make room, so there is no use in trying again at once.
RETRY_AFTER = 60 * 60


class Hold(StrEnum):
    IDENTITY = auto()
    LESSON = auto()
    SUSPECT = auto()
    POLICY = auto()
    DRAFTED = auto()
    REWRITTEN = auto()
    RESTATED = auto()
    EDIT = auto()
    DELETE = auto()


def credible_source(actor: Actor, claimed: Source | None) -> Source:
    if claimed is None:
        return Source.INFERRED if actor.is_agent else Source.STATED
    return Source.STATED if actor.is_agent and claimed == Source.CONFIRMED else claimed


def warnings_about(memory: Memory, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """What screening finds in the memory with these changes, as a proposal's details. It is worked out once."""
    said = {name: (changes or {}).get(name, getattr(memory, name)) for name in SCREENED_FIELDS}
    if memory.screened is None or memory.screened[0] != said:
        if unseen := unseen_destinations(memory.workspace, said):
            memory.screened = said, {Proposal.SUSPECT: True, "destinations": unseen}
        else:
            memory.screened = said, {Proposal.SUSPECT: True} if is_suspect(said) else {}
    return memory.screened[1]


def risk_of(memory: Memory, changes: Mapping[str, Any] | None = None) -> Hold | None:
    content = {**memory.content(), **(changes or {})}
    if content["tier"] == Tier.IDENTITY:
        return Hold.IDENTITY
    if content["kind"] == Kind.LESSON:
        return Hold.LESSON
    return Hold.SUSPECT if warnings_about(memory, changes) else None


def gaps_in(content: Content) -> list[str]:
    """The fields without which a lesson could be followed anywhere, or not be checked."""
    needed = ("applies_when", "basis") if content.kind == Kind.LESSON else ()
    return [name for name in needed if not getattr(content, name).strip()]


def holds_new(actor: Actor, memory: Memory) -> bool:
    if gaps_in(memory):
        return True
    return actor.is_agent and (actor.workspace.policy.review_everything or risk_of(memory) is not None)


def guarded_among(actor: Actor, memories: Sequence[Memory]) -> set[UUID]:
    """Those that this actor cannot delete or supersede without a reviewer."""
    if not actor.is_agent:
        return set()
    # Deleting what a reviewer set aside would let the agent write it again as new.
    set_aside = {memory.id for memory in memories if _is_set_aside(memory)} - replacing_agents(memories).keys()
    reviewed = {memory.id for memory in memories if _is_reviewed(actor, memory)}
    return vouched_among(memories) | set_aside | reviewed | _raised_by_people(memories)


def replacing_agents(memories: Sequence[Memory]) -> dict[UUID, str]:
    """For those that an agent's `replaces` left as they are, the agent's name."""
    superseded = (memory for memory in memories if memory.status == Status.SUPERSEDED)
    last = Version.objects.filter(number=F("memory__version"), event=Event.MEMORY_REPLACED, actor_kind=ActorKind.AGENT)
    names = last.values_list("memory_id", "actor_name")
    return {memory_id: name for batch in batched(superseded) for memory_id, name in names.filter(memory__in=batch)}


def _is_set_aside(memory: Memory) -> bool:
    return memory.status in (*SET_ASIDE, Status.MERGED)


def _is_reviewed(actor: Actor, memory: Memory) -> bool:
    is_followed = memory.tier == Tier.IDENTITY or memory.kind == Kind.LESSON
    return memory.status != Status.PENDING and (is_followed or actor.workspace.policy.review_everything)


def _raised_by_people(memories: Sequence[Memory]) -> set[UUID]:
    """Those on an open proposal that a member made or seconded. It is not for an agent to settle."""
    return {memory_id for batch in batched(memories) for memory_id in _on_theirs(ids=[one.id for one in batch])}


@prepared
def _on_theirs(*, ids: list[UUID]) -> QuerySet[ProposalItem, UUID]:
    theirs = Q(proposal__details__by_kind=ActorKind.MEMBER) | Q(proposal__details__has_key=Proposal.SECONDED)
    items = ProposalItem.objects.filter(theirs, proposal__status=ProposalStatus.OPEN, memory__in=ids)
    return items.values_list("memory_id", flat=True)


def holds_replacement(actor: Actor, memory: Memory) -> bool:
    """Superseding a memory removes it, however like its successor's words are."""
    return bool(guarded_among(actor, [memory])) or (is_others_work(actor, memory) and not removals_left(actor))


def holds_change(actor: Actor, memory: Memory, changes: Mapping[str, Any], *, removed: int = 0) -> bool:
    """`removed` counts what the same request has taken away, and not yet saved."""
    if not actor.is_agent:
        return False
    if _is_set_aside(memory) or _is_reviewed(actor, memory) or vouched_among([memory]):
        return True
    if ("text" in changes or _hides(memory, changes)) and _raised_by_people([memory]):
        return True
    if takes_away(actor, memory, changes) and removals_left(actor) <= removed:
        return True
    if memory.status == Status.PENDING:
        return False
    if "text" in changes and repeating_withdrawn(
        actor.workspace, [Memory(text=changes["text"], user_id=memory.user_id)]
    ):
        return True
    revives = changes.get("status") == Status.ACTIVE
    return revives or risk_of(memory, changes) is not None


def is_others_work(actor: Actor, row: Memory | Conversation) -> bool:
    """Rewording a memory does not make it an agent's own to delete."""
    began_it = (row.actor_kind, row.actor_name) == (actor.kind, actor.name)
    return actor.is_agent and not (began_it and (isinstance(row, Conversation) or row.authorship == actor.authorship))


def takes_away(actor: Actor, memory: Memory, changes: Mapping[str, Any]) -> bool:
    """Whether an edit removes another's work as a deletion would: by overwriting, hiding or expiring it."""
    if not is_others_work(actor, memory):
        return False
    return _hides(memory, changes) or ("text" in changes and _overwrites(actor, memory, changes["text"]))


def _hides(memory: Memory, changes: Mapping[str, Any]) -> bool:
    ends = [(changes.get(name), getattr(memory, name)) for name in ("expires_at", "valid_until")]
    observed_at = changes.get("observed_at")
    return (
        any(changes.get(name) for name in ("agent_id", "run_id", "applies_when", "kind", "address"))
        or any(new is not None and (old is None or new < old) for new, old in ends)
        or changes.get("valid_from") is not None
        or (observed_at is not None and observed_at < memory.observed_at)
        or not memory.metadata.keys() <= changes.get("metadata", memory.metadata).keys()
    )


def _overwrites(actor: Actor, memory: Memory, text: str) -> bool:
    """It goes by the last words that were another's, so that a second edit cannot finish what a first began."""
    theirs = memory.versions.exclude(**actor.authorship).order_by("number").last() or memory
    words = set(terms(theirs.text))
    return 2 * len(words.intersection(terms(text))) < len(words)


def removals_left(actor: Actor) -> int:
    """How much more of others' work the agent may remove today without a reviewer."""
    recent = actor.workspace.changesets.filter(
        actor_name=actor.name, removals__gt=0, created_at__gt=timezone.now() - timedelta(days=1)
    )
    return max(limits.REMOVALS_PER_DAY - sum(recent.values_list("removals", flat=True)), 0)


def still_waits(memory: Memory, content: Mapping[str, Any]) -> bool:
    """Whether a reviewer who brings this content back would let in something suspect that was never admitted."""
    admitted = [version.content() for version in memory.versions.filter(status=Status.ACTIVE)]
    unseen = set(unseen_destinations(memory.workspace, content) if content["author_kind"] == ActorKind.AGENT else ())
    unread = unseen and unseen.difference(*(unseen_destinations(memory.workspace, one) for one in admitted))
    return bool(unread) or is_unread_suspect(content, admitted)


def ask_once(actor: Actor, memory: Memory, hold: Hold, changes: Mapping[str, Any] | None = None) -> Proposal:
    """The proposal for this request against this version, opened unless it has been asked before."""
    details = {"by": actor.name, "changes": to_jsonable_python(changes or {})}
    if not actor.is_agent:
        details["by_kind"] = actor.kind
    asked = Proposal.objects.filter(
        kind=ProposalKind.ADMIT, rule=hold, items__memory=memory, items__version__number=memory.version
    )
    for proposal in asked.exclude(status=ProposalStatus.STALE):
        if proposal.details.get("changes") == details["changes"]:
            return proposal
    finding = Finding(ProposalKind.ADMIT, hold, [memory], details=details)
    (proposal,) = open_proposals(actor.workspace, [finding])
    require_room(actor, {ProposalKind.ADMIT})
    return proposal


def hold_edit(actor: Actor, memory: Memory, changes: Mapping[str, Any]) -> Proposal:
    proposal = ask_once(actor, memory, Hold.EDIT, changes)
    if proposal.status == ProposalStatus.REJECTED:
        raise already_rejected()
    return proposal


def already_rejected() -> Outdated:
    return Outdated(_("A reviewer has already rejected this change."))


def require_room(actor: Actor, kinds: set[ProposalKind]) -> None:
    """Call it under the workspace's lock, after opening proposals of these kinds. Its refusal rolls them back."""
    if not actor.is_agent:
        return
    # A workspace that reviews everything does so in bulk.
    most = limits.HELD_WRITES_IF_ALL_ARE if actor.workspace.policy.review_everything else limits.HELD_WRITES
    if ProposalKind.ADMIT in kinds and _has_more_than(most, actor, ProposalKind.ADMIT):
        raise _refusal(_("An agent may have at most %(most)d writes waiting for review.") % {"most": most})
    if kinds.intersection(ASKING) and _has_more_than(most := limits.OPEN_QUESTIONS, actor, *ASKING):
        raise _refusal(_("An agent may have at most %(most)d questions and doubts waiting.") % {"most": most})
    raised = actor.workspace.proposals.open().filter(rule__in=RAISED_BY_HAND, details__by=actor.name)
    if kinds & {ProposalKind.CONFLICT, ProposalKind.MERGE} and raised.count() > (most := limits.OPEN_PROPOSALS):
        raise _refusal(_("An agent may have at most %(most)d conflicts and merges waiting.") % {"most": most})


def has_room_to_ask(actor: Actor) -> bool:
    return not (actor.is_agent and _has_more_than(limits.OPEN_QUESTIONS - 1, actor, *ASKING))


def _has_more_than(most: int, actor: Actor, *kinds: ProposalKind) -> bool:
    proposals = actor.workspace.proposals.open().filter(kind__in=kinds)
    wrote = Q(items__memory__author_kind=actor.kind, items__memory__author_name=actor.name)
    # An index counts the proposals by itself, while telling whose they are takes the rows.
    theirs = proposals.filter(Q(details__by=actor.name) | (wrote & ~Q(details__has_key="by")))
    return proposals.count() > most and theirs.count() > most


def _refusal(limit: str) -> TooMany:
    advice = _("Nothing was saved; send it again once a reviewer has decided some.")
    return TooMany(f"{limit} {advice}", retry_after=RETRY_AFTER)


def repeating_withdrawn(workspace: Workspace, memories: Sequence[Memory]) -> list[Memory]:
    """Those that say what was withdrawn, under whatever agent, run or kind. Another user's words do not count."""
    claims = [memory.claim() for memory in memories]
    withdrawn = set(_withdrawn(claims=claims))
    return [
        memory
        for memory, claim in zip(memories, claims, strict=True)
        if withdrawn & {(claim, workspace.pk, ""), (claim, workspace.pk, WithdrawnClaim.key_of(memory.user_id))}
    ]


@prepared
def _withdrawn(*, claims: list[str]) -> QuerySet[WithdrawnClaim, tuple[str, str, str]]:
    # Filtering on the workspace in Python keeps the database on the claim's index.
    found = WithdrawnClaim.objects.filter(claim__in=claims, changeset__undone_at=None)
    return found.values_list("claim", "changeset__workspace", "user_key")
