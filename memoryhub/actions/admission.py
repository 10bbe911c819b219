"""Which of an agent's writes wait for a reviewer. Routine ones go live; only risk is held."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _
from pydantic_core import to_jsonable_python

from memoryhub.access import Actor
from memoryhub.actions.backlog import require_room_to_hold
from memoryhub.actions.cards import Finding, open_cards
from memoryhub.errors import Outdated
from memoryhub.models import Memory, Proposal
from memoryhub.models.memories import Content
from memoryhub.queries.withdrawals.repeats import repeating_withdrawn
from memoryhub.screening.suspicion import is_suspect, is_unread_suspect
from memoryhub.vocabulary import ActorKind, Kind, ProposalKind, ProposalStatus, SignalKind, Source, Status, Tier

# Only a reviewer can bring these back.
SET_ASIDE = (Status.SUPERSEDED, Status.DISABLED, Status.REJECTED, Status.DEMOTED)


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


def risk_of(content: Mapping[str, Any]) -> Hold | None:
    if content["tier"] == Tier.IDENTITY:
        return Hold.IDENTITY
    if content["kind"] == Kind.LESSON:
        return Hold.LESSON
    return Hold.SUSPECT if is_suspect(content) else None


def gaps_in(content: Content) -> list[str]:
    """The fields without which a lesson could be followed anywhere, or not be checked."""
    needed = ("applies_when", "basis") if content.kind == Kind.LESSON else ()
    return [name for name in needed if not getattr(content, name).strip()]


def holds_new(actor: Actor, memory: Memory) -> bool:
    if gaps_in(memory):
        return True
    return actor.is_agent and (risk_of(memory.content()) is not None or actor.workspace.policy.review_everything)


def holds_change(actor: Actor, memory: Memory, changes: Mapping[str, Any]) -> bool:
    if not actor.is_agent:
        return False
    # Deleting what a reviewer set aside would let the agent write it again as new.
    if memory.protected or memory.status in (*SET_ASIDE, Status.MERGED) or _was_weighed_by_a_person(memory):
        return True
    if memory.status == Status.PENDING:
        return False
    if "text" in changes and repeating_withdrawn(
        actor.workspace, [Memory(text=changes["text"], user_id=memory.user_id)]
    ):
        return True
    revives = changes.get("status") == Status.ACTIVE
    return revives or holds_new(actor, memory) or risk_of({**memory.content(), **changes}) is not None


def still_waits(memory: Memory, content: Mapping[str, Any]) -> bool:
    """Whether a reviewer who brings this content back would let in something suspect that was never admitted."""
    admitted = memory.versions.filter(status=Status.ACTIVE)
    return is_unread_suspect(content, (version.content() for version in admitted))


def _was_weighed_by_a_person(memory: Memory) -> bool:
    """A person confirmed or contradicted it, or a memory that was merged into it. New words would shed that."""
    verdicts = Q(source=Source.CONFIRMED) | Q(kind=SignalKind.CONTRADICTED, actor_kind=ActorKind.MEMBER)
    return (
        memory.backing == Source.CONFIRMED or memory.signals.standing().filter(verdicts, claim=memory.claim()).exists()
    )


def ask_once(actor: Actor, memory: Memory, hold: Hold, changes: Mapping[str, Any] | None = None) -> Proposal:
    """The card for this request against this version, opened unless it has been asked before."""
    details = {"by": actor.name, "changes": to_jsonable_python(changes or {})}
    asked = Proposal.objects.filter(
        kind=ProposalKind.ADMIT, rule=hold, items__memory=memory, items__version__number=memory.version
    )
    for proposal in asked.exclude(status=ProposalStatus.STALE):
        if proposal.details.get("changes") == details["changes"]:
            return proposal
    require_room_to_hold(actor, 1)
    finding = Finding(ProposalKind.ADMIT, hold, [memory], details=details, only_removes=hold == Hold.DELETE)
    return open_cards(actor.workspace, [finding])[0]


def hold_change(actor: Actor, memory: Memory, hold: Hold, changes: Mapping[str, Any] | None = None) -> Proposal:
    proposal = ask_once(actor, memory, hold, changes)
    if proposal.status == ProposalStatus.REJECTED:
        raise Outdated(_("A reviewer has already rejected this change."))
    return proposal
