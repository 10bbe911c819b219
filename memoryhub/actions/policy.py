from collections.abc import Mapping
from typing import Any

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.cards import FOUND_BY_COMPARING, retire_cards
from memoryhub.actions.indexing import look_again
from memoryhub.actions.jobs import enqueue
from memoryhub.actions.locking import locked
from memoryhub.drafts import parse
from memoryhub.policy import LEAST_CONFIDENCE, TUNABLE_KINDS, Policy
from memoryhub.vocabulary import Event, JobKind


def update_policy(changes: Mapping[str, Any], *, actor: Actor) -> Policy:
    """The other fields stay as they are under the lock, so that two admins do not revert each other."""
    access.require_admin(actor)
    with locked(actor.workspace):
        actor.workspace.refresh_from_db(fields=["policy_overrides"])
        policy = parse(Policy, {**actor.workspace.policy_overrides, **changes})
        set_policy(policy, actor=actor)
    return policy


def set_policy(policy: Policy, *, actor: Actor) -> None:
    """Cards that the new sensitivity would not have raised go at once; those that it adds come from the workers."""
    access.require_admin(actor)
    workspace = actor.workspace
    with locked(workspace):
        workspace.refresh_from_db(fields=["policy_overrides"])
        before = workspace.policy
        workspace.policy_overrides = policy.model_dump(mode="json", exclude_defaults=True)
        workspace.save(update_fields=["policy_overrides"])
        for kind in TUNABLE_KINDS:
            old_bar, bar = (LEAST_CONFIDENCE[one.sensitivity_of(kind)] for one in (before, policy))
            if bar > old_bar:
                retire_cards(
                    workspace, [card for card in workspace.proposals.open().filter(kind=kind) if card.confidence < bar]
                )
            elif bar < old_bar and kind in FOUND_BY_COMPARING:
                look_again(workspace)
        enqueue(JobKind.HOUSEKEEPING, workspace.slug)
        if policy.autopilot:
            enqueue(JobKind.AUTOPILOT, workspace.slug)
        audit.record(actor, Event.POLICY_CHANGED, workspace=workspace)
