"""Has a judge read the few pairs that are worth it. It proposes, and never changes a memory."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, takewhile
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.conflicts.calibration import Calibration, shipped_calibration
from memoryhub.conflicts.candidates import Candidate, rank_candidates
from memoryhub.conflicts.grouping import (
    PROPOSED_AT_ONCE,
    Pair,
    confirm_proposal,
    pairs_from,
    propose_pairs,
    wanted,
    weighed,
)
from memoryhub.conflicts.neighbours import Neighbourhood, neighbourhoods_of, texts_beside
from memoryhub.conflicts.scoring import (
    JUDGED_TOGETHER,
    Ask,
    Question,
    Scores,
    chat_questions,
    chat_verdict,
    judge_rankings,
    weighed_as_batch,
)
from memoryhub.conflicts.unsure import note_unsure
from memoryhub.conflicts.verdicts import Verdict
from memoryhub.core import engines
from memoryhub.core.locks import locked
from memoryhub.core.long_jobs import locked_with_rests
from memoryhub.core.model_status import reporting_failures
from memoryhub.core.paging import batched
from memoryhub.core.queues import Entries, Lease, Queue
from memoryhub.errors import Unavailable
from memoryhub.inference.local import adapter_digest
from memoryhub.models import Job, Judgement, Memory, Proposal, ProposalItem, SearchEntry, Workspace
from memoryhub.models.base import digest_of
from memoryhub.proposals import close_proposals, kinds_with
from memoryhub.search.embedding import notice_missing_vectors
from memoryhub.vocabulary import RAISED_BY_HAND, JobKind, Method, ProposalKind, ProposalStatus, Tier

logger = logging.getLogger(__name__)

CHUNK = JUDGED_TOGETHER
# A chat endpoint is slow, so its proposals are opened after this many memories.
MEMORIES_PER_CHAT_STEP = 20


@dataclass(frozen=True, eq=False)
class _Case:
    """One clause, and its candidates."""

    near: Neighbourhood
    ranking: list[Candidate]

    def pairs(self, verdicts: Sequence[Verdict], method: Method) -> list[Pair]:
        memory, others = self.near.memory, self.near.others
        return [pair for one in verdicts for pair in pairs_from(one, method, memory, others[one.other.whole])]

    def chat_pairs(self, answers: Iterable[tuple[Question, Scores]]) -> list[Pair]:
        return self.pairs([verdict for answer in answers if (verdict := chat_verdict(*answer))], Method.CHAT)


class _Judges:
    """The chat endpoint while its budget lasts and it answers, and the local judge otherwise."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._cases: dict[Candidate, _Case] = {}
        self._chat_refusal: Unavailable | None = None

    def find_pairs(self, cases: Sequence[_Case]) -> tuple[list[Pair], dict[UUID, Method]]:
        """Also says which judge read each memory."""
        self._cases = {candidate: case for case in cases for candidate in case.ranking}
        found: dict[_Case, list[Pair]] = {}
        methods, left = {}, []
        for memory, group in groupby(cases, key=lambda case: case.near.memory):
            its_cases = list(group)
            try:
                found |= {case: self._by_chat(case) for case in its_cases}
                methods[memory.id] = Method.CHAT
            except Unavailable:
                if not engines.has_judge():
                    raise
                left += its_cases
                methods[memory.id] = Method.JUDGE
        if left:
            calibration = shipped_calibration(by_meaning=engines.has_default_embedder())
            verdicts = judge_rankings([case.ranking for case in left], self._by_model, calibration)
            for case, its in _weighed_by_batch(dict(zip(left, verdicts, strict=True)), calibration).items():
                found[case] = self._with_earlier_chat_answers(case, its)
        return [pair for case in cases for pair in found[case]], methods

    def _by_model(self, questions: Sequence[Question]) -> list[Scores]:
        def ask(new: Sequence[Question]) -> Sequence[Scores]:
            with reporting_failures(settings.JUDGE_MODEL):
                if (judge := engines.judge()) is None:
                    raise Unavailable(_("The judge's files are gone."))
                scores: list[Scores] = judge([(one.older, one.newer) for one in new]).astype(float).round(3).tolist()
            return scores

        return self._scores(questions, Method.JUDGE, adapter_digest(), ask)

    def _by_chat(self, case: _Case) -> list[Pair]:
        if (endpoint := engines.chat()) is None:
            raise Unavailable(_("There is no chat endpoint."))

        def ask(new: Sequence[Question]) -> Sequence[Scores]:
            if pairs_sent_to_chat() + len(new) > settings.ENDPOINT_DAILY_PAIRS:
                raise Unavailable(_("The chat endpoint's budget for the day is spent."))
            if self._chat_refusal:
                raise self._chat_refusal
            try:
                return endpoint.compare([(one.older, one.newer) for one in new])
            except Unavailable as refusal:
                logger.warning("The chat endpoint did not judge: %s", refusal)
                self._chat_refusal = refusal
                # A request that fails may have been paid for, so it counts towards the budget.
                self._store([(one, "", []) for one in new], Method.CHAT)
                raise

        questions = chat_questions(case.ranking)
        answers = zip(questions, self._scores(questions, Method.CHAT, endpoint.chat_model, ask), strict=True)
        return case.chat_pairs(answers)

    def _with_earlier_chat_answers(self, case: _Case, verdicts: Sequence[Verdict]) -> list[Pair]:
        """What the chat endpoint has said of a pair stands while the local judge serves in its place."""
        if (endpoint := engines.chat()) is None:
            return case.pairs(verdicts, Method.JUDGE)
        questions = {self._key(one, Method.CHAT, endpoint.chat_model): one for one in chat_questions(case.ranking)}
        known = stored_scores(questions)
        answers = [(question, known[key]) for key, question in questions.items() if key in known]
        answered = {question.candidate.other.whole for question, _scores in answers}
        unanswered = [one for one in verdicts if one.other.whole not in answered]
        return case.chat_pairs(answers) + case.pairs(unanswered, Method.JUDGE)

    def _key(self, question: Question, method: Method, model: str) -> str:
        return digest_of(self._workspace.slug, method, model, question.older, question.newer)

    def _scores(self, questions: Sequence[Question], method: Method, model: str, ask: Ask) -> list[Scores]:
        """No judge is asked about the same two texts twice."""
        keys = [self._key(one, method, model) for one in questions]
        known: dict[str, Scores] = dict(stored_scores(keys))
        if new := {key: one for key, one in zip(keys, questions, strict=True) if key not in known}:
            known.update(zip(new, ask(list(new.values())), strict=True))
            self._store([(one, key, known[key]) for key, one in new.items()], method)
        return [known[key] for key in keys]

    def _store(self, answers: Sequence[tuple[Question, str, Scores]], method: Method) -> None:
        judgements = []
        for question, key, scores in answers:
            candidate = question.candidate
            near = self._cases[candidate].near
            own, other = near.memory, near.others[candidate.other.whole][0]
            older, newer = (own, other) if candidate.other_is_later else (other, own)
            judgements.append(Judgement(key=key, older=older, newer=newer, rule=method, scores=list(scores)))
        with locked(self._workspace):
            # A key can confirm a guess at the words, so none is kept of what was erased while the judge was thinking.
            ids = {memory_id for one in judgements for memory_id in (one.older_id, one.newer_id)}
            present = set(Memory.objects.filter(pk__in=ids, erased_at=None).values_list("pk", flat=True))
            Judgement.objects.bulk_create(one for one in judgements if {one.older_id, one.newer_id} <= present)


def _waiting(workspace: Workspace) -> QuerySet[SearchEntry]:
    """New writes do not wait behind a store that is judged again."""
    entries = workspace.search_entries.all()
    if engines.has_embedder():
        entries = entries.filter(embedding_failed=False)
    new = entries.filter(awaits_judging=True)
    return new if new.exists() else entries.filter(awaits_rejudging=True)


def _ready(workspace: Workspace, entries: Entries) -> Entries:
    """Whole writes, since what was written together is weighed together.

    They end before the first that lacks a vector, or a memory would miss earlier ones that are alike in meaning.
    """
    last = max(entries.values())
    lacking = workspace.search_entries.filter(awaits_embedding=True, embedding_failed=False).exclude(tier=Tier.ARCHIVE)
    if engines.has_embedder() and (first := lacking.filter(id__lte=last).order_by("id").first()):
        return _before_write_of(first, entries)
    following = _waiting(workspace).filter(id__gt=last).order_by("id").first()
    # A write that fills the batch by itself is taken in parts.
    return (following and _before_write_of(following, entries)) or entries


def _before_write_of(end: SearchEntry, entries: Entries) -> Entries:
    moment = Memory.objects.filter(pk=end.item_id).values("updated_at")
    with_it = set(Memory.objects.filter(pk__in=entries, updated_at=Subquery(moment)).values_list("pk", flat=True))
    return dict(takewhile(lambda entry: entry[1] < end.pk and entry[0] not in with_it, entries.items()))


QUEUE = Queue(JobKind.JUDGE, _waiting, _ready)


def judge_next(workspace: Workspace, job: Job | None = None) -> bool:
    """Works through one batch of the queue, and says whether it could do any work.

    Workers read their batches side by side. They propose in turn, since a proposal builds on those before it.
    """
    if not (engines.has_judge() or engines.chat()) or not (lease := QUEUE.lease(workspace, job, size=CHUNK)):
        return False
    # If the embedder has changed since, they come back to this queue with their new vectors.
    if not (engines.has_embedder() and notice_missing_vectors(workspace, among=lease.entries.values())):
        _judge(workspace, lease)
    lease.end()
    return True


def _judge(workspace: Workspace, lease: Lease) -> None:
    entries = lease.entries
    with reporting_failures(engines.vector_space()):
        neighbourhoods = neighbourhoods_of(workspace, entries, engines.embedder())
        cases = [_Case(near, _ranking(near)) for near in neighbourhoods]
    judges = _Judges(workspace)
    read: list[UUID] = []
    pairs, methods = list[Pair](), dict[UUID, Method]()
    steps = list(batched(entries, MEMORIES_PER_CHAT_STEP if engines.chat() else CHUNK))
    for step in steps:
        found, its_methods = judges.find_pairs([case for case in cases if case.near.memory.id in step])
        read, pairs, methods = [*read, *step], pairs + found, methods | its_methods
        # While it is another worker's turn, this one reads on.
        has_turn = lease.wait_for_turn() if step is steps[-1] else lease.has_turn()
        if has_turn:
            for few in batched(read, PROPOSED_AT_ONCE):
                with locked_with_rests(workspace):
                    _propose(workspace, {one: entries[one] for one in few}, pairs, methods)
            read = []


def _propose(
    workspace: Workspace, entries: Mapping[UUID, int], found: Sequence[Pair], methods: Mapping[UUID, Method]
) -> None:
    pairs = weighed(workspace, [pair for pair in found if pair.own.id in entries])
    overrule(entries, methods, wanted(workspace, pairs))
    propose_pairs(workspace, pairs)
    note_unsure(workspace, pairs)
    # A memory that changed meanwhile has a new entry, which stays in the queue.
    done = SearchEntry.objects.filter(pk__in=entries.values())
    done.update(awaits_comparison=False, awaits_judging=False, awaits_rejudging=False)


def _ranking(near: Neighbourhood) -> list[Candidate]:
    later = {text for text, (newest, *_) in near.others.items() if newest.observed_at > near.memory.observed_at}
    return rank_candidates(near.clause, list(near.others), near.likeness, later=later, beside=texts_beside(near))


def _weighed_by_batch(verdicts: Mapping[_Case, list[Verdict]], calibration: Calibration) -> dict[_Case, list[Verdict]]:
    batches: defaultdict[tuple[str, datetime], list[_Case]] = defaultdict(list)
    for case in verdicts:
        batches[case.near.memory.user_id, case.near.memory.updated_at].append(case)
    weighed_verdicts: dict[_Case, list[Verdict]] = {}
    for cases in batches.values():
        batch = [(case.near.memory, verdicts[case]) for case in cases]
        weighed_verdicts.update(zip(cases, weighed_as_batch(batch, calibration), strict=True))
    return weighed_verdicts


def stored_scores(keys: Iterable[str]) -> dict[str, list[float]]:
    rows = (Judgement.objects.filter(key__in=batch).values_list("key", "scores") for batch in batched(set(keys)))
    return {key: scores for batch in rows for key, scores in batch if scores}


def pairs_sent_to_chat() -> int:
    """In the last 24 hours, by all workspaces."""
    return Judgement.objects.filter(rule=Method.CHAT, created_at__gt=timezone.now() - timedelta(days=1)).count()


def overrule(entries: Mapping[UUID, int], methods: Mapping[UUID, Method], pairs: Sequence[Pair]) -> None:
    """Retires what another method proposed about the memories that were just judged, unless the judge agrees.

    A proposal of two that is found again stays, with whatever reviewers have done to it. A larger one is built anew.
    """
    found = {(pair.kind, pair.own.id, pair.other.id): pair for pair in sorted(pairs, key=lambda pair: pair.confidence)}
    unchanged = SearchEntry.objects.filter(pk__in=entries.values()).values("item_id")
    items = ProposalItem.objects.filter(
        memory__in=unchanged,
        proposal__status=ProposalStatus.OPEN,
        proposal__kind__in=kinds_with(found_by=JobKind.JUDGE),
    )
    closed: set[Proposal] = set()
    for item in items.exclude(proposal__rule__in=(Method.RETURNED, *RAISED_BY_HAND)).select_related("proposal"):
        proposal, memory_id = item.proposal, item.memory_id
        if proposal in closed or proposal.rule == methods.get(memory_id):
            continue
        members = SearchEntry.objects.filter(item_id__in=proposal.items.values("memory_id"))
        others = dict(members.exclude(item_id=memory_id).values_list("item_id", "id")[:2])
        if len(others) != 1:
            closed.add(proposal)
            members.exclude(pk__in=entries.values()).filter(awaits_rejudging=False).update(awaits_judging=True)
            continue
        ((other_id, other_entry),) = others.items()
        # Of two memories, the one that was indexed later looks at the other.
        if other_entry < entries[memory_id]:
            if pair := found.get((ProposalKind(proposal.kind), memory_id, other_id)):
                confirm_proposal(proposal, pair)
            else:
                closed.add(proposal)
    close_proposals(list(closed), ProposalStatus.STALE)
