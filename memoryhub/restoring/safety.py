"""A restore undoes no safety decision. Each is made again on the scratch database, before any row goes live."""

from uuid import UUID

from django.db import transaction

from memoryhub.backups.databases import as_default
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import batched
from memoryhub.models import Memory, Workspace
from memoryhub.proposals import REJECT
from memoryhub.restoring.numbering import raise_floors
from memoryhub.restoring.preview import Kept
from memoryhub.restoring.source import Source
from memoryhub.review.decisions import decide
from memoryhub.review.kinds import handler_for
from memoryhub.schemas import Choice
from memoryhub.schemas.policy import Policy
from memoryhub.vocabulary import Event, ProposalKind, ProposalStatus
from memoryhub.withdrawals.repeating import repeat_withdrawals, standing_claims


def keep_safety_decisions(source: Source, slug: str) -> Kept:
    """Reads the default database, and writes only to the scratch one. With no slug, for every workspace."""
    workspaces = list(Workspace.objects.filter(slug=slug) if slug else Workspace.objects.all())
    with as_default(source.scratch):
        # One that the backup lacks is emptied, but a later restore may fill it again.
        Workspace.objects.bulk_create(workspaces, ignore_conflicts=True)
    raise_floors(source, slug)
    with as_default(source.scratch):
        restored = list(Workspace.objects.filter(slug=slug) if slug else Workspace.objects.all())
    kept = Kept()
    for workspace in restored:
        actor = access.system_in(workspace, "restore")
        if _keep_policy(source, workspace):
            kept.policies.append(workspace.name)
        kept.rejections += _keep_rejections(source, actor)
        kept.withdrawals += _keep_withdrawals(source, actor)
    return kept


def keep_decisions_about(source: Source, memory_id: UUID) -> bool:
    """Returns whether any of them changes this memory."""
    memories = Memory.objects.filter(pk=memory_id)
    with as_default(source.scratch):
        saved = memories.first()
    if saved is None:
        return False
    keep_safety_decisions(source, saved.workspace_id)
    with as_default(source.scratch):
        return memories.exclude(version=saved.version).exists()


def _keep_withdrawals(source: Source, actor: Actor) -> int:
    latest, claims = list(actor.workspace.withdrawals.all()), standing_claims(actor.workspace)
    with as_default(source.scratch), transaction.atomic():
        return repeat_withdrawals(latest, claims, actor=actor)


def _keep_rejections(source: Source, actor: Actor) -> int:
    """What a reviewer refused to let in does not wait for approval again."""
    held = actor.workspace.proposals.filter(kind=ProposalKind.ADMIT)
    with as_default(source.scratch):
        waiting = list(held.open().values_list("id", flat=True))
    count = 0
    for batch in batched(waiting):
        rejected = list(held.filter(pk__in=batch, status=ProposalStatus.REJECTED).values_list("id", flat=True))
        with as_default(source.scratch), transaction.atomic():
            for proposal_id in rejected:
                # Rejecting one can outdate another.
                proposal = held.open().with_items().filter(pk=proposal_id).first()
                if proposal and handler_for(proposal).stands(proposal):
                    decide(proposal_id, Choice(action=REJECT), actor=actor)
                    count += 1
    return count


def _keep_policy(source: Source, workspace: Workspace) -> bool:
    """Whether the live one is stricter. The defaults of a workspace that was just made are nobody's decision."""
    changes = workspace.audit_entries.filter(event=Event.POLICY_CHANGED, created_at__gt=source.manifest.snapshot_at)
    if not changes.exists():
        return False
    policy = _stricter(workspace.policy, Workspace.objects.get(pk=workspace.pk).policy)
    if policy == workspace.policy:
        return False
    with as_default(source.scratch):
        workspace.policy_overrides = policy.model_dump(mode="json", exclude_defaults=True)
        workspace.save(update_fields=["policy_overrides"])
    return True


def _stricter(saved: Policy, live: Policy) -> Policy:
    """The saved one, except that nothing gets past a person which could not under the live one."""
    autopilot = {
        kind: max(bar, live.autopilot[kind]) for kind, bar in saved.autopilot.items() if kind in live.autopilot
    }
    review_everything = saved.review_everything or live.review_everything
    return saved.model_copy(update={"review_everything": review_everything, "autopilot": autopilot})
