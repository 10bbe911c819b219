"""Has the judge model look at the few pairs that are worth it. It proposes, and never changes a memory."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.conf import settings

from memoryhub import engines
from memoryhub.actions.comparing import apply_rules, can_meet, couples_in, in_time_order, propose_verdicts
from memoryhub.actions.embedding import notice_missing_vectors
from memoryhub.actions.fetching import reporting_failures
from memoryhub.actions.locking import locked
from memoryhub.detect.judging import Comparison, Entail, Neighbour, judge_pairs, shortlist
from memoryhub.detect.noise import noise_rule
from memoryhub.detect.verdicts import Relation, Rule, Verdict
from memoryhub.errors import Unavailable
from memoryhub.models import Judgement, Memory, SearchEntry, Workspace
from memoryhub.policy import LEAST_CONFIDENCE, Sensitivity
from memoryhub.queries.judgements import Couple, judgement_key, stored_verdicts
from memoryhub.queries.neighbours import Neighbourhood, neighbourhoods_of
from memoryhub.queries.paging import batched

logger = logging.getLogger(__name__)

CHUNK = 100
# Verdicts are stored, and their cards opened, after this many pairs. A restart loses no more.
PAIRS_PER_STEP = 16
# A verdict as sure as this needs no second opinion, and one that gets it becomes this sure.
SURE = LEAST_CONFIDENCE[Sensitivity.LOW]


def judge_next(workspace: Workspace) -> bool:
    """Works through one chunk of the line, and says whether it could do any work."""
    with locked(workspace):
        waiting = workspace.search_entries.filter(awaits_judging=True, awaits_embedding=False).order_by("id")
        entries = dict(waiting.values_list("id", "item_id")[:CHUNK])
    if not entries or not engines.has_judge():
        return False
    with reporting_failures(settings.JUDGE_MODEL):
        if (entail := engines.judge()) is None:
            return False
    if notice_missing_vectors(workspace, among=entries):
        # The embedder has changed since. They come back to this line with their new vectors.
        return True
    memories = list(Memory.objects.active().filter(pk__in=entries.values()).order_by("id"))
    claims = [memory for memory in memories if not noise_rule(memory.text)]
    neighbourhoods = neighbourhoods_of(workspace, claims, by_meaning=True)
    leads = _leads(neighbourhoods)
    judged = stored_verdicts(leads)
    for step in batched((couple for couple in leads if couple not in judged), PAIRS_PER_STEP):
        _judge(workspace, step, leads, entail)
        with locked(workspace):
            propose_verdicts(workspace, dict.fromkeys(step))
    by_rules = apply_rules(couples_in(neighbourhoods))
    with locked(workspace):
        propose_verdicts(workspace, by_rules)
        SearchEntry.objects.filter(pk__in=entries).update(awaits_judging=False)
    return True


def _leads(neighbourhoods: Iterable[Neighbourhood]) -> dict[Couple, float]:
    """The pairs for the judge, likeliest first, each with its similarity."""
    found = []
    for near in neighbourhoods:
        # A neighbour that has no vector yet will look at this memory in its own turn.
        others = [other for other in near.others if other.id in near.similarity and can_meet(near.memory, other)]
        neighbours = [
            Neighbour(other.text, near.similarity[other.id], _is_older(other, near.memory)) for other in others
        ]
        for lead in shortlist(near.memory.text, neighbours, near.rarity):
            couple = in_time_order(near.memory, others[lead.position])
            found.append((lead.likelihood, couple, neighbours[lead.position].similarity))
    return {couple: similarity for _, couple, similarity in sorted(found, key=lambda lead: -lead[0])}


def _is_older(a: Memory, b: Memory) -> bool:
    return (a.updated_at, a.id) < (b.updated_at, b.id)


def _judge(workspace: Workspace, couples: Sequence[Couple], similarity: dict[Couple, float], entail: Entail) -> None:
    comparisons = [Comparison(older.text, newer.text, similarity[older, newer]) for older, newer in couples]
    verdicts = _with_second_opinions(comparisons, judge_pairs(comparisons, entail))
    judgements = []
    for (older, newer), verdict in zip(couples, verdicts, strict=True):
        judgement = Judgement(key=judgement_key(older, newer), older=older, newer=newer)
        if verdict:
            judgement.relation, judgement.rule = verdict.relation, verdict.rule
            judgement.confidence, judgement.differences = verdict.confidence, list(verdict.differences)
        judgements.append(judgement)
    with locked(workspace):
        # A verdict quotes words, so none is kept for a memory that was erased while the judge was thinking.
        ids = {memory.id for couple in couples for memory in couple}
        present = set(Memory.objects.filter(pk__in=ids, erased_at=None).values_list("pk", flat=True))
        Judgement.objects.bulk_create(one for one in judgements if {one.older_id, one.newer_id} <= present)


def _with_second_opinions(comparisons: Sequence[Comparison], verdicts: list[Verdict | None]) -> list[Verdict | None]:
    """If the endpoint fails, the local verdicts stand."""
    verdicts = list(verdicts)
    if endpoint := engines.chat():
        try:
            for number, (pair, verdict) in enumerate(zip(comparisons, verdicts, strict=True)):
                if verdict and verdict.confidence < SURE:
                    verdicts[number] = _reconciled(verdict, endpoint.compare(pair.older, pair.newer))
        except Unavailable as refusal:
            logger.warning("No second opinion: %s", refusal)
    return verdicts


def _reconciled(verdict: Verdict, opinion: str) -> Verdict | None:
    if opinion == verdict.relation:
        return replace(verdict, confidence=SURE)
    if opinion == Relation.CONFLICT:
        return replace(verdict, relation=Relation.CONFLICT, rule=Rule.INCOMPATIBLE)
    # In doubt between a merge and a conflict, it is a conflict.
    return verdict if opinion == Relation.DUPLICATE else None
