"""Turns pairs into cards: many copies make one merge, and a chain of corrections one conflict."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from memoryhub.actions.cards import Finding, close_cards, open_cards, retire_cards
from memoryhub.actions.proposals import HANDLERS, retire_groundless
from memoryhub.detect.verdicts import Verdict
from memoryhub.models import Memory, Proposal, ProposalItem, Workspace
from memoryhub.queries.judgements import Couple
from memoryhub.queries.proposals import open_cards_on
from memoryhub.vocabulary import ProposalKind, ProposalStatus

Graph = defaultdict[UUID, set[UUID]]


@dataclass(frozen=True)
class Pair:
    kind: ProposalKind
    older: Memory
    newer: Memory
    verdict: Verdict

    @property
    def user_id(self) -> str:
        return self.older.user_id or self.newer.user_id


def propose_pairs(workspace: Workspace, pairs: Sequence[Pair]) -> None:
    """The caller holds the workspace's lock. Proposing the same pairs again changes nothing."""
    pairs = _unsettled(_still_current(pairs))
    if not pairs:
        return
    members = list({memory for pair in pairs for memory in (pair.older, pair.newer)})
    nearby = open_cards_on(members).filter(kind__in={pair.kind for pair in pairs})
    retire_groundless(workspace, nearby)
    cards: defaultdict[tuple[str, str], list[Proposal]] = defaultdict(list)
    for card in nearby.with_items():
        cards[card.kind, card.user_id].append(card)
    groups: defaultdict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        groups[pair.kind, pair.user_id].append(pair)

    findings, outgrown = [], []
    for group, its_pairs in groups.items():
        for finding, replaced in _regroup(its_pairs, cards[group]):
            findings.append(finding)
            outgrown += replaced
    close_cards(outgrown, ProposalStatus.STALE)
    open_cards(workspace, findings)


def withdraw_overruled(workspace: Workspace, judged: Mapping[Couple, Pair | None]) -> None:
    """Retires the cards that join two memories in a way that the judge denies. The caller holds the lock."""
    kinds = {(older.id, str(newer.id)): pair and pair.kind for (older, newer), pair in judged.items()}
    items = ProposalItem.objects.filter(
        memory__in={older for older, _newer in judged}, proposal__status=ProposalStatus.OPEN
    )
    overruled = {
        proposal_id
        for proposal_id, kind, memory_id, peers in items.values_list(
            "proposal_id", "proposal__kind", "memory_id", "peers"
        )
        if any(kinds.get((memory_id, peer), kind) != kind for peer in peers)
    }
    retire_cards(workspace, Proposal.objects.filter(pk__in=overruled))


def _ids(pairs: Sequence[Pair]) -> set[UUID]:
    return {memory.id for pair in pairs for memory in (pair.older, pair.newer)}


def _still_current(pairs: Sequence[Pair]) -> list[Pair]:
    versions = dict(Memory.objects.active().filter(pk__in=_ids(pairs)).values_list("id", "version"))
    return [pair for pair in pairs if all(versions.get(one.id) == one.version for one in (pair.older, pair.newer))]


def _unsettled(pairs: Sequence[Pair]) -> list[Pair]:
    settled_on: defaultdict[tuple[ProposalKind, UUID], set[UUID]] = defaultdict(set)
    for kind in {pair.kind for pair in pairs}:
        items = HANDLERS[kind].settled_items().filter(memory__in=_ids(pairs))
        for memory_id, proposal_id in items.values_list("memory_id", "proposal_id"):
            settled_on[kind, memory_id].add(proposal_id)
    return [pair for pair in pairs if not settled_on[pair.kind, pair.older.id] & settled_on[pair.kind, pair.newer.id]]


def _regroup(pairs: list[Pair], cards: list[Proposal]) -> Iterator[tuple[Finding, list[Proposal]]]:
    """Each card that the new pairs call for, with the open cards that it takes over."""
    graph: Graph = defaultdict(set)
    memories = {}
    for card in cards:
        for item in card.items.all():
            memories[item.memory_id] = item.memory
            graph[item.memory_id] |= set(map(UUID, item.peers))
    news = [pair for pair in pairs if pair.newer.id not in graph[pair.older.id]]
    for pair in news:
        memories |= {pair.older.id: pair.older, pair.newer.id: pair.newer}
        graph[pair.older.id].add(pair.newer.id)
        graph[pair.newer.id].add(pair.older.id)

    placed: set[UUID] = set()
    for pair in sorted(news, key=lambda pair: -pair.verdict.confidence):
        if pair.older.id in placed:
            continue
        component = _connected(graph, pair.older.id)
        placed |= component
        finding = Finding(
            pair.kind,
            pair.verdict.rule,
            [memories[memory_id] for memory_id in component],
            confidence=pair.verdict.confidence,
            details={"differences": pair.verdict.differences},
            peers=graph,
        )
        yield finding, [card for card in cards if card.memories[0].id in component]


def _connected(graph: Graph, start: UUID) -> set[UUID]:
    reached, frontier = {start}, [start]
    while frontier:
        unseen = graph[frontier.pop()] - reached
        reached |= unseen
        frontier += unseen
    return reached
