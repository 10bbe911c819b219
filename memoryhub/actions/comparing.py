"""Compares new and changed memories with their neighbours. It proposes, and never changes a memory."""

from collections.abc import Iterable

from memoryhub.actions.grouping import Pair, propose_pairs, withdraw_overruled
from memoryhub.actions.locking import locked
from memoryhub.actions.merging import obstacle_to_merging
from memoryhub.detect.noise import noise_rule
from memoryhub.detect.pairs import compare, same_context
from memoryhub.detect.verdicts import Relation, Verdict
from memoryhub.models import Memory, SearchEntry, Workspace
from memoryhub.policy import Policy
from memoryhub.queries.judgements import Couple, stored_verdicts
from memoryhub.queries.neighbours import Neighbourhood, neighbourhoods_of
from memoryhub.vocabulary import Kind, ProposalKind

CHUNK = 200


def compare_next(workspace: Workspace) -> bool:
    """Works through one chunk of the line with the rules alone, and says whether it found any work."""
    # Waiting for the lock lets a writer who has just joined this job's queue commit first.
    with locked(workspace):
        waiting = workspace.search_entries.filter(awaits_comparison=True).order_by("id")
        entries = dict(waiting.values_list("id", "item_id")[:CHUNK])
    if not entries:
        return False
    memories = list(Memory.objects.active().filter(pk__in=entries.values()).order_by("id"))
    neighbourhoods = neighbourhoods_of(workspace, memories)
    by_rules = apply_rules(couples_in(neighbourhoods))
    with locked(workspace):
        propose_verdicts(workspace, by_rules)
        # A memory that changed meanwhile has a new entry, which stays in line.
        SearchEntry.objects.filter(pk__in=entries).update(awaits_comparison=False)
    return True


def couples_in(neighbourhoods: Iterable[Neighbourhood]) -> list[Couple]:
    return [in_time_order(near.memory, other) for near in neighbourhoods for other in near.others]


def apply_rules(couples: Iterable[Couple]) -> dict[Couple, Verdict | None]:
    return {(a, b): compare(a.text, b.text) for a, b in dict.fromkeys(couples) if can_meet(a, b)}


def propose_verdicts(workspace: Workspace, by_rules: dict[Couple, Verdict | None]) -> None:
    """The judge's verdict counts where there is one, and the rules' elsewhere.

    The caller holds the lock, so that no verdict or change of sensitivity can slip in between.
    """
    workspace.refresh_from_db(fields=["policy_overrides"])
    policy, judged = workspace.policy, stored_verdicts(by_rules)
    pairs = {couple: _pair(couple, verdict, policy) for couple, verdict in (by_rules | judged).items()}
    withdraw_overruled(workspace, {couple: pairs[couple] for couple in judged})
    propose_pairs(workspace, [pair for pair in pairs.values() if pair])


def in_time_order(a: Memory, b: Memory) -> Couple:
    return (a, b) if (a.observed_at, a.id) < (b.observed_at, b.id) else (b, a)


def can_meet(a: Memory, b: Memory) -> bool:
    """Whether both could be taken as true by one agent, for one user, in one situation."""
    labels = ((a.user_id, b.user_id), (a.agent_id, b.agent_id), (a.run_id, b.run_id))
    if Kind.QUESTION in (a.kind, b.kind) or any(one and other and one != other for one, other in labels):
        return False
    return same_context(a.applies_when, b.applies_when)


def _pair(couple: Couple, verdict: Verdict | None, policy: Policy) -> Pair | None:
    if verdict is None or (verdict.relation == Relation.DUPLICATE and obstacle_to_merging(*couple)):
        return None
    if any(noise_rule(memory.text) for memory in couple):
        # Noise claims nothing. It is for housekeeping to offer.
        return None
    kind = ProposalKind.CONFLICT if verdict.relation == Relation.CONFLICT else ProposalKind.MERGE
    return Pair(kind, *couple, verdict) if policy.shows(kind, verdict.confidence) else None
