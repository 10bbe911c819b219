"""Turns pairs into proposals. Callers hold the workspace's lock.

Only real rivals share a conflict: each of its memories contradicts every other, or has the same words as one that does.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from memoryhub.conflicts.claims import can_meet, have_one_owner
from memoryhub.conflicts.labels import learned_shift
from memoryhub.conflicts.verdicts import Relation, Verdict, confidence_of
from memoryhub.language import normalise, wording
from memoryhub.language.clauses import Clause
from memoryhub.models import Memory, Proposal, ProposalItem, Workspace
from memoryhub.proposals import KINDS, Finding, close_proposals, extend_proposal, open_proposals, retire_groundless
from memoryhub.schemas.policy import DISPUTED_FROM
from memoryhub.vocabulary import RAISED_BY_HAND, Kind, Method, ProposalKind, ProposalStatus, Status, Tier

# A proposal that gains a memory is replaced. A conflict this long grows instead, which keeps the cost linear.
LONG_CONFLICT = 6
LARGEST_MERGE = 25
# Of a memory's rivals, agents are told of the latest.
MOST_PEERS = 10
# In memories. Writers get the workspace's lock between these.
PROPOSED_AT_ONCE = 25
JUDGED = (Method.JUDGE, Method.CHAT, Method.RETURNED)


@dataclass(frozen=True)
class Pair:
    method: Method
    own: Memory
    """The memory whose turn it was."""
    other: Memory
    verdict: Verdict
    confidence: float

    @property
    def kind(self) -> ProposalKind:
        return ProposalKind.CONFLICT if self.verdict.relation == Relation.CONFLICT else ProposalKind.MERGE

    @property
    def user_id(self) -> str:
        return self.own.user_id or self.other.user_id

    @property
    def is_in_one_run(self) -> bool:
        return (self.own.agent_id, self.own.run_id) == (self.other.agent_id, self.other.run_id)

    @property
    def is_sure(self) -> bool:
        return self.confidence >= DISPUTED_FROM


def pairs_from(verdict: Verdict, method: Method, own: Memory, copies: Iterable[Memory]) -> Iterator[Pair]:
    """One for each of the memories that have the other text."""
    for other in copies:
        if verdict.relation == Relation.CONFLICT or not obstacle_to_merging(own, other):
            yield Pair(method, own, other, verdict, confidence_of(verdict.odds))


def weighed(workspace: Workspace, pairs: Sequence[Pair]) -> list[Pair]:
    """With the confidence that this workspace's decisions give them."""
    workspace.refresh_from_db(fields=["policy_overrides"])
    shift = cache(lambda kind, method: learned_shift(workspace, kind, method))
    return [
        replace(pair, confidence=round(confidence_of(pair.verdict.odds + shift(pair.kind, pair.method)), 3))
        for pair in pairs
    ]


def wanted(workspace: Workspace, pairs: Sequence[Pair]) -> list[Pair]:
    return [pair for pair in pairs if workspace.policy.shows(pair.kind, pair.confidence)]


def undecided(pairs: Sequence[Pair]) -> list[Pair]:
    """One for every two memories that are still as they were read, and that nobody has ruled on or reported."""
    return _unreported(_unsettled(_still_current(_strongest(pairs))))


def propose_pairs(workspace: Workspace, pairs: Sequence[Pair]) -> None:
    """In the order in which their memories were indexed. Proposing the same pairs again changes nothing."""
    groups = defaultdict(list)
    for pair in undecided(wanted(workspace, pairs)):
        groups[pair.own.id, pair.kind, pair.user_id, pair.verdict.own].append(pair)
    for group in groups.values():
        group.sort(key=lambda pair: -pair.confidence)
        place = _place_conflicts if group[0].kind == ProposalKind.CONFLICT else _place_merges
        place(workspace, group)


def confirm_proposal(proposal: Proposal, pair: Pair) -> None:
    """Gives a proposal of two the judge's findings in the place of another method's."""
    proposal.rule, proposal.confidence, proposal.odds = pair.method, pair.confidence, pair.verdict.odds
    proposal.details.pop("differences", None)
    proposal.save(update_fields=["rule", "confidence", "odds", "details"])
    for memory_id, fields in _item_fields([], [pair]).items():
        proposal.items.filter(memory=memory_id).update(**fields)


def _ids(pairs: Iterable[Pair]) -> set[UUID]:
    return {memory.id for pair in pairs for memory in (pair.own, pair.other)}


def _strongest(pairs: Sequence[Pair]) -> list[Pair]:
    """Two long notes can meet in several clauses. A conflict in any of them rules out a merge."""
    meetings = defaultdict(list)
    for pair in pairs:
        meetings[pair.own.id, pair.other.id].append(pair)
    return [max(its, key=lambda one: (one.kind == ProposalKind.CONFLICT, one.confidence)) for its in meetings.values()]


def _still_current(pairs: Sequence[Pair]) -> list[Pair]:
    versions = dict(Memory.objects.active().filter(pk__in=_ids(pairs)).values_list("id", "version"))
    return [pair for pair in pairs if all(versions.get(one.id) == one.version for one in (pair.own, pair.other))]


def _unsettled(pairs: Sequence[Pair]) -> list[Pair]:
    """Nor is one more value proposed for a series whose values a person has found all true.

    Where each agent or run has a value of its own, a change to that value is still proposed.
    """
    settled_on: defaultdict[tuple[ProposalKind, UUID], set[UUID]] = defaultdict(set)
    for kind in {pair.kind for pair in pairs}:
        items = KINDS[kind].settled_items().filter(memory__in=_ids(pairs))
        for memory_id, proposal_id in items.values_list("memory_id", "proposal_id"):
            settled_on[kind, memory_id].add(proposal_id)
    settled = Proposal.objects.filter(pk__in=set().union(*settled_on.values()), kind=ProposalKind.CONFLICT)
    series = set(settled.annotate(size=Count("items")).filter(size__gt=2).values_list("id", flat=True))
    met = Counter(
        (pair.own.id, proposal, pair.is_in_one_run)
        for pair in pairs
        for proposal in settled_on[pair.kind, pair.other.id] & series
    )
    return [
        pair
        for pair in pairs
        if not any(
            proposal in settled_on[pair.kind, pair.own.id] or met[pair.own.id, proposal, pair.is_in_one_run] > 1
            for proposal in settled_on[pair.kind, pair.other.id]
        )
    ]


def _unreported(pairs: Sequence[Pair]) -> list[Pair]:
    items = ProposalItem.objects.filter(
        memory__in=_ids(pairs), proposal__rule__in=RAISED_BY_HAND, proposal__status=ProposalStatus.OPEN
    )
    reports = defaultdict(set)
    for memory_id, kind, proposal_id in items.values_list("memory_id", "proposal__kind", "proposal_id"):
        reports[kind, memory_id].add(proposal_id)
    return [pair for pair in pairs if not reports[pair.kind, pair.own.id] & reports[pair.kind, pair.other.id]]


def _open_items(kind: ProposalKind, memory_ids: Collection[UUID]) -> QuerySet[ProposalItem]:
    return ProposalItem.objects.filter(memory__in=memory_ids, proposal__kind=kind, proposal__status=ProposalStatus.OPEN)


def _proposals_around(workspace: Workspace, pairs: Sequence[Pair]) -> dict[Proposal, dict[UUID, ProposalItem]]:
    """The open proposals that these pairs' memories are on, each with those memories' items alone."""
    items = _open_items(pairs[0].kind, _ids(pairs)).filter(proposal__user_id=pairs[0].user_id)
    items = items.exclude(proposal__rule__in=RAISED_BY_HAND)
    if short := [
        proposal.id
        for proposal in {item.proposal for item in items.select_related("proposal")}
        if not _is_long(proposal)
    ]:
        retire_groundless(workspace, Proposal.objects.filter(pk__in=short))
    proposals: defaultdict[Proposal, dict[UUID, ProposalItem]] = defaultdict(dict)
    for item in items.select_related("proposal", "version"):
        proposals[item.proposal][item.memory_id] = item
    return proposals


def _is_long(proposal: Proposal) -> bool:
    return proposal.kind == ProposalKind.CONFLICT and proposal.items.all()[LONG_CONFLICT - 1 :].exists()


def _place_conflicts(workspace: Workspace, pairs: list[Pair]) -> None:
    """The pairs are one clause's, likeliest first. Beyond its likeliest rival, only a sure one is worth a proposal."""
    own, is_placed = pairs[0].own, False
    for proposal, items in _proposals_around(workspace, pairs).items():
        on_it = [pair for pair in pairs if pair.other.id in items]
        if on_it and (own.id in items or _belongs_on(proposal, items, on_it)):
            if own.id not in items:
                _join(workspace, [proposal], on_it)
            pairs, is_placed = [pair for pair in pairs if pair not in on_it], True
    sides = defaultdict(list)
    for pair in pairs:
        sides[wording(pair.verdict.other.text)].append(pair)
    for side in sides.values():
        if side[0].is_sure or not is_placed:
            _join(workspace, [], side)
            is_placed = True


def _belongs_on(proposal: Proposal, items: dict[UUID, ProposalItem], pairs: Sequence[Pair]) -> bool:
    """It contradicts two of the proposal's sides, or surely one side of a series, or it has the words of a side."""
    if any(not item.span for item in items.values()) or not _can_meet_all(pairs[0].own, proposal):
        return False
    met = {wording(pair.verdict.other.text) for pair in pairs if pair.verdict.other == items[pair.other.id].clause}
    if len(met) != 1:
        return bool(met)
    sides = {item.side for item in proposal.items.select_related("version")[:LONG_CONFLICT]}
    return wording(pairs[0].verdict.own.text) in sides or (len(sides) > 2 and pairs[0].is_sure)


def _can_meet_all(memory: Memory, proposal: Proposal) -> bool:
    """A general claim is a rival of those for two situations, which are no rivals of each other."""
    if not memory.applies_when and memory.tier != Tier.IDENTITY:
        return True
    situations = Memory.objects.filter(proposal_items__proposal=proposal).values("tier", "agent_id", "applies_when")
    return all(can_meet(memory, Memory(**one)) for one in situations.distinct())


def _place_merges(workspace: Workspace, pairs: list[Pair]) -> None:
    for pair in pairs:
        proposals = list(_proposals_around(workspace, [pair]))
        ours, theirs = {pair.own.id}, {pair.other.id}
        for proposal in proposals:
            members = set(proposal.items.values_list("memory_id", flat=True))
            for group in (ours, theirs):
                group.update(members if group & members else ())
        if not ours & theirs and len(ours | theirs) <= LARGEST_MERGE and not _are_kept_apart(ours, theirs):
            _join(workspace, proposals, [pair])


def _are_kept_apart(ours: set[UUID], theirs: set[UUID]) -> bool:
    """Whether a merge would join two that conflict, or that a person has kept apart."""
    in_conflict = _open_items(ProposalKind.CONFLICT, ours).values("proposal")
    if _open_items(ProposalKind.CONFLICT, theirs).filter(proposal__in=in_conflict).exists():
        return True
    settled = KINDS[ProposalKind.MERGE].settled_items()
    proposals = settled.filter(memory__in=_with_merged(ours)).values("proposal")
    return settled.filter(memory__in=_with_merged(theirs), proposal__in=proposals).exists()


def _with_merged(memory_ids: set[UUID]) -> set[UUID]:
    """A survivor stands for all that was merged into it."""
    found, newest = set(memory_ids), memory_ids
    while newest:
        merged = Memory.objects.filter(successor_id__in=newest).values_list("id", "status")
        newest = {memory_id for memory_id, status in merged if status == Status.MERGED} - found
        found |= newest
    return found


def _join(workspace: Workspace, proposals: Sequence[Proposal], pairs: Sequence[Pair]) -> None:
    """Makes one proposal of these proposals and pairs. It is as sure as the weakest link that holds it together."""
    link = pairs[0]
    strengths = [
        (link.confidence, link.verdict.odds),
        *((proposal.confidence, proposal.odds) for proposal in proposals),
    ]
    confidence, odds = min(strengths, key=lambda strength: strength[0])
    items = ProposalItem.objects.filter(proposal__in=proposals).select_related("memory")
    is_long = any(map(_is_long, proposals))
    known = list(items.filter(memory__in=_ids(pairs)) if is_long else items)
    memories = {*(item.memory for item in known), *(one for pair in pairs for one in (pair.own, pair.other))}
    # A link that no judge has read leaves the whole proposal open to being overruled.
    rules = [*(proposal.rule for proposal in proposals), link.method]
    rule = next((one for one in rules if one not in JUDGED), rules[0])
    finding = Finding(
        link.kind, rule, list(memories), confidence=confidence, odds=odds, item_fields=_item_fields(known, pairs)
    )
    if is_long:
        extend_proposal(proposals[0], finding)
    else:
        close_proposals(proposals, ProposalStatus.STALE)
        open_proposals(workspace, [finding])


def _item_fields(items: Iterable[ProposalItem], pairs: Sequence[Pair]) -> dict[UUID, dict[str, Any]]:
    """By memory: what its item holds once the pairs are added."""
    fields = {item.memory_id: {"span": item.span, "peers": item.peers, "scores": item.scores} for item in items}

    def add(memory: Memory, clause: Clause, peer: Memory, pair: Pair) -> None:
        own = fields.setdefault(memory.id, {"span": [clause.start, clause.end], "peers": [], "scores": {}})
        if pair.kind == ProposalKind.MERGE or pair.is_sure:
            own["peers"] = sorted({*own["peers"], str(peer.id)})[-MOST_PEERS:]

    for pair in pairs:
        add(pair.own, pair.verdict.own, pair.other, pair)
        add(pair.other, pair.verdict.other, pair.own, pair)
        fields[pair.own.id]["scores"][str(pair.other.id)] = {
            "confidence": pair.confidence,
            "judge": list(pair.verdict.scores),
        }
    return fields


def obstacle_to_merging(a: Memory, b: Memory) -> str | None:
    """The survivor must be recalled wherever either one was."""
    if not have_one_owner(a, b):
        return _("Only memories of the same user, agent and run can be merged.")
    if a.tier != b.tier or (a.kind != b.kind and {a.kind, b.kind} != {Kind.FACT, Kind.PREFERENCE}):
        return _("Only memories of the same tier and kind can be merged.")
    if a.address != b.address:
        return _("Merging these would take a piece out of a file or key.")
    if normalise(a.applies_when) != normalise(b.applies_when):
        return _("These memories apply in different situations.")
    if not a.overlaps(b):
        return _("These memories hold in different periods.")
    return None
