"""How each agent's writes fared in review. This scans, so pages read it from the census."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q

from memoryhub.models import Version, Workspace
from memoryhub.vocabulary import ActorKind, ProposalKind, Status


@dataclass(frozen=True)
class Outcomes:
    """Numbers of memories. One memory can count under several."""

    written: int = 0
    held: int = 0
    approved: int = 0
    rejected: int = 0
    superseded: int = 0
    merged: int = 0
    pruned: int = 0


def outcomes_by_agent(workspace: Workspace) -> dict[str, Outcomes]:
    """By the name of the agent that wrote a memory's first version. What was undone does not count."""
    memories = workspace.memories.filter(actor_kind=ActorKind.AGENT, erased_at=None)
    found: defaultdict[str, dict[str, int]] = defaultdict(dict)
    fates = {fate.value: Count("pk", Q(status=fate)) for fate in (Status.REJECTED, Status.SUPERSEDED, Status.MERGED)}
    for row in memories.values("actor_name").annotate(written=Count("pk"), **fates):
        found[row["actor_name"]] = {outcome: row[outcome] for outcome in ("written", *fates)}

    versions = Version.objects.filter(memory__in=memories)
    held = versions.filter(number=1, status=Status.PENDING)
    standing = versions.filter(changeset__undone_at=None)
    admitted = standing.filter(changeset__decisions__proposal__kind=ProposalKind.ADMIT, status=Status.ACTIVE)
    steps = {
        "held": held,
        "approved": admitted.filter(memory__in=held.values("memory")),
        "pruned": standing.filter(changeset__decisions__proposal__kind=ProposalKind.PRUNE),
    }
    for outcome, reached in steps.items():
        for name, count in reached.values_list("memory__actor_name").annotate(Count("memory", distinct=True)):
            found[name][outcome] = count
    return {name: Outcomes(**counts) for name, counts in found.items()}
