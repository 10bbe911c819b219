"""The routes for those who review and administer. Those that agents use are in `routes`."""

from collections.abc import Iterable, Sequence
from typing import Literal, Unpack

from memoryhub.client import arguments
from memoryhub.client.arguments import Id, Moment
from memoryhub.client.calls import Call, Exchange, Listing, parse, path_to
from memoryhub.client.results import (
    AuditEntry,
    Batch,
    Change,
    Comment,
    Erasure,
    ErasurePlan,
    Identity,
    Memory,
    Page,
    Policy,
    Proposal,
    RewindPlan,
    UserErasurePlan,
    Withdrawal,
    WithdrawalPlan,
)


def assign(proposal_id: Id, assignee: str | None) -> Exchange[Proposal]:
    """Names the reviewer or admin who should look at it, or nobody."""
    return parse(Proposal, (yield Call("PUT", path_to("proposals", proposal_id, "assignee"), {"assignee": assignee})))


def snooze(proposal_id: Id, *, until: Moment | None = None) -> Exchange[Proposal]:
    """Takes it out of everyone's inbox, by default until one of its memories changes."""
    return parse(Proposal, (yield Call("PUT", path_to("proposals", proposal_id, "snooze"), {"until": until})))


def wake(proposal_id: Id) -> Exchange[Proposal]:
    return parse(Proposal, (yield Call("DELETE", path_to("proposals", proposal_id, "snooze"))))


def comment(proposal_id: Id, text: str) -> Exchange[Comment]:
    return parse(Comment, (yield Call("POST", path_to("proposals", proposal_id, "comments"), {"text": text})))


def comments(proposal_id: Id) -> Listing[Comment]:
    """Newest first."""
    return Listing(Page[Comment], path_to("proposals", proposal_id, "comments"))


def decide_all(proposal_ids: Iterable[Id], action: Literal["approve", "reject"]) -> Exchange[Batch]:
    """A worker decides a large batch, and `batch` tells how far it is."""
    return parse(Batch, (yield Call("POST", "/batches", {"proposal_ids": list(proposal_ids), "action": action})))


def batch(batch_id: Id) -> Exchange[Batch]:
    return parse(Batch, (yield Call("GET", path_to("batches", batch_id))))


def undo_batch(batch_id: Id) -> Exchange[Batch]:
    return parse(Batch, (yield Call("POST", path_to("batches", batch_id, "undo"))))


def roll_back(memory_id: Id, *, to: int, version: int) -> Exchange[Memory]:
    """Makes a new version that equals version `to`. Raises `Conflict` if the memory has moved on from `version`."""
    body = {"to": to, "version": version}
    return parse(Memory, (yield Call("POST", path_to("memories", memory_id, "rollback"), body)))


def order_identity(agent_id: str, memory_ids: Iterable[Id]) -> Exchange[Identity]:
    """Takes all of the agent's own lines."""
    body = {"agent_id": agent_id, "memory_ids": list(memory_ids)}
    return parse(Identity, (yield Call("PUT", "/identity/order", body)))


def policy() -> Exchange[Policy]:
    return parse(Policy, (yield Call("GET", "/policy")))


def update_policy(**changes: Unpack[arguments.PolicyChanges]) -> Exchange[Policy]:
    """Changes the fields that are given."""
    return parse(Policy, (yield Call("PATCH", "/policy", changes)))


def preview_rewind(to: Moment, *, agent: str | None = None) -> Exchange[RewindPlan]:
    """What rolling the workspace, or one agent's part of it, back to a moment would change."""
    return parse(RewindPlan, (yield Call("POST", "/rewind/preview", {"to": to, "agent": agent})))


def rewind(to: Moment, *, digest: str, agent: str | None = None) -> Exchange[Change]:
    """Takes the preview's `digest`, and raises `Conflict` if that no longer holds."""
    return parse(Change, (yield Call("POST", "/rewind", {"to": to, "agent": agent, "digest": digest})))


def undo_change(change_id: Id) -> Exchange[None]:
    yield Call("POST", path_to("changes", change_id, "undo"))


def preview_erasure(memory_id: Id) -> Exchange[ErasurePlan]:
    """What `forget` would reach with `erase`, the turns that `sources` would add, and what else has the words."""
    return parse(ErasurePlan, (yield Call("GET", path_to("memories", memory_id, "erasure"))))


def preview_user_erasure(user_id: str, *, names: Sequence[str] | None = None) -> Exchange[UserErasurePlan]:
    """What `erase_user` would reach, and what else holds the id or one of the names."""
    return parse(UserErasurePlan, (yield Call("POST", "/erasures/preview", {"user_id": user_id, "names": names})))


def erase_user(user_id: str, *, mentions: Sequence[Id] = ()) -> Exchange[Erasure]:
    """Removes everything about a user for good, and those of the preview's mentions whose ids are given."""
    return parse(Erasure, (yield Call("POST", "/erasures", {"user_id": user_id, "mentions": list(mentions)})))


def erasures() -> Listing[Erasure]:
    """Newest first."""
    return Listing(Page[Erasure], "/erasures")


def audit(**wanted: Unpack[arguments.AuditFilter]) -> Listing[AuditEntry]:
    """Newest first."""
    return Listing(Page[AuditEntry], "/audit", wanted)


def preview_withdrawal(**target: Unpack[arguments.WithdrawalTarget]) -> Exchange[WithdrawalPlan]:
    """What a source wrote, what came of that, and who recalled it."""
    return parse(WithdrawalPlan, (yield Call("POST", "/withdrawals/preview", target)))


def withdraw(*, digest: str, **target: Unpack[arguments.WithdrawalTarget]) -> Exchange[Withdrawal]:
    """Takes the preview's `digest`. A worker makes a large withdrawal, and `withdrawal` tells how far it is."""
    return parse(Withdrawal, (yield Call("POST", "/withdrawals", {**target, "digest": digest})))


def withdrawal(withdrawal_id: Id) -> Exchange[Withdrawal]:
    return parse(Withdrawal, (yield Call("GET", path_to("withdrawals", withdrawal_id))))


def undo_withdrawal(withdrawal_id: Id) -> Exchange[Withdrawal]:
    return parse(Withdrawal, (yield Call("POST", path_to("withdrawals", withdrawal_id, "undo"))))
