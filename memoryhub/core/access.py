"""Who is acting, what they may do, and what they may see.

Objects are fetched only through here. What an actor may not see is "not found", whether or not it exists.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.errors import Forbidden, NotFound, Unauthenticated
from memoryhub.models import (
    Changeset,
    Conversation,
    Invitation,
    Membership,
    Memory,
    Notice,
    Proposal,
    Token,
    User,
    Workspace,
)
from memoryhub.models.accounts import digest_of_secret
from memoryhub.models.base import Scoped
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.models.prepared import prepared
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.vocabulary import ActorKind, Method, Role

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True, kw_only=True)
class Author:
    """Whoever the history will name."""

    kind: ActorKind
    name: str
    token_id: UUID | None = None

    @property
    def is_agent(self) -> bool:
        return self.kind == ActorKind.AGENT

    def stamp(self) -> dict[str, Any]:
        """The fields of an `Attributed` row."""
        return {"actor_kind": self.kind, "actor_name": self.name, "token_id": self.token_id}

    @property
    def authorship(self) -> dict[str, Any]:
        """The fields that make a memory's words theirs."""
        return {"author_kind": self.kind, "author_name": self.name}


COMMAND_LINE = Author(kind=ActorKind.SYSTEM, name="command line")
SCHEDULE = Author(kind=ActorKind.SYSTEM, name="schedule")


@dataclass(frozen=True, kw_only=True)
class Actor(Author):
    """An author within one workspace."""

    workspace: Workspace
    role: Role | None = None
    pinned_user_id: str = ""
    pinned_agent_id: str = ""
    read_only: bool = False
    overrules_scanner: bool = False
    """A person says, for one request in the browser, that what looks like a secret is none."""

    @property
    def can_review(self) -> bool:
        return self.role in (Role.REVIEWER, Role.ADMIN) and not self.read_only

    @property
    def can_write(self) -> bool:
        return (self.is_agent and not self.read_only) or self.can_review

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN and not self.read_only

    @property
    def pins(self) -> dict[str, str]:
        pins = {"user_id": self.pinned_user_id, "agent_id": self.pinned_agent_id}
        return {label: value for label, value in pins.items() if value}


def actor_for_token(secret: str) -> Actor:
    return actor_holding(_usable_token(secret))


def actor_holding(token: Token | None) -> Actor:
    if token and token.agent:
        kind, name, role = ActorKind.AGENT, token.agent.name, None
    elif token and (member := _active_membership_of(token)):
        kind, name, role = ActorKind.MEMBER, member.user.username, Role(member.role)
    else:
        raise Unauthenticated(_("The token is unknown or has been revoked."))
    return Actor(
        kind=kind,
        name=name,
        role=role,
        workspace=token.workspace,
        token_id=token.id,
        pinned_user_id=token.pinned_user_id,
        pinned_agent_id=token.pinned_agent_id,
        read_only=token.read_only,
    )


def _usable_token(secret: str) -> Token | None:
    return next((token for token in _tokens_with(digest=digest_of_secret(secret)) if not token.is_revoked), None)


@prepared
def _tokens_with(*, digest: str) -> QuerySet[Token]:
    # Every request pays for each join, and most come from agents.
    return Token.objects.select_related("workspace", "agent").filter(digest=digest)


def _active_membership_of(token: Token) -> Membership | None:
    return next(iter(_active_memberships(token_id=token.id)), None)


@prepared
def _active_memberships(*, token_id: UUID) -> QuerySet[Membership]:
    return Membership.objects.select_related("user").filter(tokens=token_id, user__is_active=True)


def workspaces_of(user: User) -> QuerySet[Workspace]:
    return Workspace.objects.all() if user.is_superuser else Workspace.objects.filter(memberships__user=user)


def actor_for_user(user: User, slug: str) -> Actor:
    workspace = _one(workspaces_of(user), slug, _("No such workspace."))
    # The owner can read any workspace from a backup, so a wall here would only pretend.
    role = (
        Role.ADMIN
        if user.is_superuser
        else workspace.memberships.filter(user=user).values_list("role", flat=True).first()
    )
    if role is None:
        raise NotFound(_("No such workspace."))
    return Actor(kind=ActorKind.MEMBER, name=user.username, workspace=workspace, role=Role(role))


def as_of_now(actor: Actor) -> Actor:
    """Call it under the workspace's lock: a member may have lost their role while they waited for it."""
    if actor.kind != ActorKind.MEMBER:
        return actor
    return replace(actor, role=actor_for_user(User.objects.get(username=actor.name), actor.workspace.slug).role)


def operator_of(workspace: Workspace) -> Actor:
    """Whoever can run commands can also open the database, so they act as an admin."""
    return system_in(workspace, COMMAND_LINE.name)


def system_in(workspace: Workspace, name: str) -> Actor:
    return Actor(kind=ActorKind.SYSTEM, name=name, workspace=workspace, role=Role.ADMIN)


def owner_as_author(user: User) -> Author:
    if not user.is_superuser:
        raise Forbidden(_("Only the installation's owner can do this."))
    return author_of(user)


def author_of(user: User) -> Author:
    return Author(kind=ActorKind.MEMBER, name=user.username)


def require_writer(actor: Actor) -> None:
    if not actor.can_write:
        raise Forbidden(_("This token can only read.") if actor.read_only else _("Viewers cannot make changes."))


def require_reviewer(actor: Actor) -> None:
    if not actor.can_review:
        raise Forbidden(_("Only reviewers and admins can do this."))


def require_admin(actor: Actor) -> None:
    if not actor.is_admin:
        raise Forbidden(_("Only admins can do this."))


def require_whole_view(actor: Actor) -> None:
    """For what tells of everything in a workspace. Any member sees that much; an agent or a pin does not."""
    if actor.role is None or actor.pins:
        raise Forbidden(_("Only members can do this."))


def pinned_scope(actor: Actor, **asked: str) -> dict[str, str]:
    """The asked labels with the token's pins filled in. Asking for another value than a pin is refused."""
    for label, pin in actor.pins.items():
        if asked.get(label) not in (None, "", pin):
            raise Forbidden(_("This token is pinned to another %(label)s.") % {"label": label})
    return asked | actor.pins


def is_own(actor: Actor, row: Scoped) -> bool:
    return all(getattr(row, label) == pin for label, pin in actor.pins.items())


def require_own(actor: Actor, row: Scoped) -> None:
    """A pinned token reads what is shared, and changes only what is its own."""
    for label, pin in actor.pins.items():
        if getattr(row, label) != pin:
            raise Forbidden(_("This token can change only what has its own %(label)s.") % {"label": label})


def _within_pins(actor: Actor) -> Q:
    return _within(actor.pins)


def _within(pins: Mapping[str, str]) -> Q:
    return Q(**{f"{label}__in": ("", pin) for label, pin in pins.items()})


def hidden_among(actor: Actor, ids: Collection[UUID]) -> set[UUID]:
    """Those of these memories and conversations that lie beyond the token's pins."""
    if not (actor.pins and ids):
        return set()
    memories = Memory.objects.filter(pk__in=ids).exclude(_within_pins(actor)).values_list("pk", flat=True)
    conversations = Conversation.objects.filter(pk__in=ids).exclude(_within_pins(actor)).values_list("pk", flat=True)
    return {*memories, *conversations}


def visible_memories(actor: Actor) -> MemoryQuerySet:
    return memories_within(actor.workspace.slug, actor.pins)


def visible_among(actor: Actor, ids: Collection[UUID]) -> list[Memory]:
    return _visible_among(slug=actor.workspace.slug, ids=ids, **actor.pins)


@prepared
def _visible_among(*, slug: str, ids: Collection[UUID], **pins: str) -> MemoryQuerySet:
    return memories_within(slug, pins).filter(pk__in=ids)


def memories_within(slug: str, pins: Mapping[str, str]) -> MemoryQuerySet:
    """`visible_memories` for a prepared query, which cannot be given an actor."""
    return Memory.objects.filter(_within(pins), workspace=slug, erased_at=None)


def visible_conversations(actor: Actor, *, or_deleted: bool = False) -> QuerySet[Conversation]:
    conversations = Conversation.objects.filter(_within_pins(actor), workspace=actor.workspace)
    return conversations if or_deleted else conversations.filter(deleted_at=None)


def visible_proposals(actor: Actor) -> ProposalQuerySet:
    proposals = Proposal.objects.filter(workspace=actor.workspace)
    if actor.pins:
        # Given a list of all that is hidden, SQLite would walk it for each proposal.
        hidden = Memory.objects.filter(proposal_items__proposal=OuterRef("pk")).exclude(_within_pins(actor))
        others = Conversation.objects.filter(proposal_items__proposal=OuterRef("pk")).exclude(_within_pins(actor))
        proposals = proposals.filter(~Exists(hidden), ~Exists(others))
    if actor.pinned_user_id:
        # A reason that was given about shared memories may come from another user's affairs.
        proposals = proposals.exclude(rule=Method.PROPOSED, user_id="")
    return proposals


def get_memory(actor: Actor, memory_id: UUID) -> Memory:
    if not (found := _with_conversation(slug=actor.workspace.slug, memory_id=memory_id, **actor.pins)):
        raise NotFound(_("No such memory."))
    (memory,) = found
    memory.read_for_user = actor.pinned_user_id or None
    if not is_own(actor, memory):
        memory.conflicts_with = sorted(set(memory.conflicts_with) - hidden_among(actor, memory.conflicts_with))
    return memory


@prepared
def _with_conversation(*, slug: str, memory_id: UUID, **pins: str) -> MemoryQuerySet:
    return memories_within(slug, pins).filter(pk=memory_id).select_related("conversation")


def get_conversation(actor: Actor, conversation_id: UUID, *, or_deleted: bool = False) -> Conversation:
    return _one(visible_conversations(actor, or_deleted=or_deleted), conversation_id, _("No such conversation."))


def get_proposal(actor: Actor, proposal_id: UUID) -> Proposal:
    return _one(visible_proposals(actor), proposal_id, _("No such proposal.")).with_items()


def get_notice(actor: Actor, notice_id: UUID) -> Notice:
    return _one(Notice.objects.filter(workspace=actor.workspace), notice_id, _("No such notice."))


def get_changeset(actor: Actor, changeset_id: UUID) -> Changeset:
    return _one(Changeset.objects.filter(workspace=actor.workspace), changeset_id, _("No such change."))


def get_membership(actor: Actor, membership_id: UUID) -> Membership:
    return _one(actor.workspace.memberships.select_related("user"), membership_id, _("No such member."))


def invitation_for(secret: str) -> Invitation:
    invitations = Invitation.objects.usable().select_related("workspace", "maker")
    invitation = invitations.filter(digest=digest_of_secret(secret)).first()
    if invitation is None:
        raise NotFound(_("This invitation has been used, has expired or was revoked. Ask an admin for a new one."))
    return invitation


def _one(rows: QuerySet[Row], key: UUID | str, complaint: str) -> Row:
    row = rows.filter(pk=key).first()
    if row is None:
        raise NotFound(complaint)
    return row


def working_tokens(workspace: Workspace) -> QuerySet[Token]:
    """A rotated token is revoked ahead of time, and works until then."""
    return workspace.tokens.exclude(revoked_at__lte=timezone.now())
