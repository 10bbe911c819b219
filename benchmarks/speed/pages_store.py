"""The store and the requests of the `pages` part. Django must be set up first."""

import json
import statistics
import time
from collections.abc import Callable
from datetime import timedelta
from unittest.mock import patch

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from benchmarks.backups_store import MEMORIES_PER_ROUND, Store
from benchmarks.speed.plan import AGENT, WORKSPACE
from memoryhub import models
from memoryhub.accounts import tokens
from memoryhub.core import access, engines
from memoryhub.memories.remembering import remember_all
from memoryhub.reports.census import take_census
from memoryhub.schemas import MemoryDraft
from memoryhub.search.embedding import embed_next
from memoryhub.search.entries import rebuild_index
from memoryhub.vocabulary import ActorKind, Event, Kind, ProposalKind, ProposalStatus, Role

REQUESTS = 5
HELD_LESSONS = 100
POLICY = {
    "prune_below_trust": 0.45,
    "spare_from_importance": 0.3,
    "unused_days": 9,
    "grace_days": 3,
    "memory_budget": 9,
}
OPEN_PER_ROUND = DECIDED_PER_ROUND = 5
LISTS = {
    "inbox": ("inbox", {}),
    "inbox, by kind": ("inbox", {"kind": "merge"}),
    "inbox, by agent and age": ("inbox", {"agent": "scribe", "days": 1}),
    "inbox, by assignee": ("inbox", {"assignee": "ada"}),
    "decided": ("decided", {}),
    "overview": ("overview", {}),
    "memories": ("memories", {}),
    "memories, by kind": ("memories", {"kind": "lesson"}),
    "memories, the index of agents": ("memories", {"by": "agent"}),
    "memories, a common word": ("memories", {"q": "refund"}),
    "memories, an absent word": ("memories", {"q": "zeppelin"}),
    "memories, expired": ("memories", {"status": "expired"}),
    "trash": ("memories", {"status": "deleted"}),
    "map": ("map", {}),
    "map, previewing a policy": ("map", POLICY),
    "map, an empty cell": ("map_cell", {"column": 3, "row": 7}),
    "map, a full quadrant": ("map_quadrant", {"quadrant": "noise"}),
    "map, an empty quadrant": ("map_quadrant", {"quadrant": "safe"}),
    "archive": ("archive", {}),
    "archive, a common word": ("archive", {"q": "refund"}),
    "agents": ("agents", {}),
    "tokens": ("tokens", {}),
    "audit log": ("audit", {}),
    "audit log, by event": ("audit", {"event": "memory.edited"}),
    "members": ("members", {}),
}


class ReviewedStore(Store):
    """With merges and conflicts that wait, and as many that were decided."""

    def __init__(self) -> None:
        super().__init__()
        self.workspace.delete()
        self.workspace = models.Workspace.objects.create(slug=WORKSPACE, name="Harbour Books")

    def _add(self, model: type, **fields: object):
        authorship = {"author_kind": ActorKind.AGENT, "author_name": AGENT} if model is models.Memory else {}
        return super()._add(model, **fields, **authorship)

    def _add_proposals(self, versions: list[models.Version]) -> None:
        self.random.shuffle(versions)
        for number in range(OPEN_PER_ROUND + DECIDED_PER_ROUND):
            pair = versions[2 * number : 2 * number + 2]
            for version in pair:
                version.user_id = version.memory.user_id = pair[0].user_id
            proposal = self._add_conflict(*pair)
            proposal.kind = self.random.choice([ProposalKind.CONFLICT, ProposalKind.MERGE])
            proposal.user_id, proposal.confidence = pair[0].user_id, self.random.uniform(0.5, 1)
            proposal.urgency, proposal.assignee = self.random.randrange(100), self.random.choice(["", "ada", "bo"])
            if number >= OPEN_PER_ROUND:
                proposal.status, proposal.closed_at = ProposalStatus.REJECTED, self.clock
                by = {"actor_kind": ActorKind.MEMBER, "actor_name": "ada", "event": Event.PROPOSAL_DECIDED}
                changeset = self._add(models.Changeset, workspace=self.workspace, **by)
                self._add(models.Decision, proposal=proposal, changeset=changeset, action="reject")


def fill(memories: int) -> None:
    store = ReviewedStore()
    rounds = memories // MEMORIES_PER_ROUND
    start = timezone.now() - timedelta(days=90)
    with transaction.atomic():
        for number in range(rounds):
            store.clock = start + timedelta(days=89) * number / rounds
            store.add_round()
        rebuild_index(store.workspace)
    _hold_lessons(store.workspace, min(rounds, HELD_LESSONS))
    take_census(store.workspace)
    store.workspace.memberships.create(user=models.User.objects.create(username="ada"), role=Role.ADMIN)
    if connection.vendor == "postgresql":
        # As autovacuum would have by now.
        connection.cursor().execute("VACUUM ANALYZE")


def _hold_lessons(workspace: models.Workspace, count: int) -> None:
    agent = access.actor_for_token(tokens.create_agent_token(AGENT, actor=access.operator_of(workspace)))
    grounds = {"kind": Kind.LESSON, "applies_when": "A parcel is late", "basis": "The courier's log"}
    texts = {f"customer-{number}": f"Ring depot {number} before promising a date" for number in range(count)}
    remember_all([MemoryDraft(text=text, user_id=user, **grounds) for user, text in texts.items()], actor=agent)


def settle() -> None:
    """As if the workers had been through it and found nothing more. No page depends on what the vectors hold."""
    workspace, generator = models.Workspace.objects.get(), np.random.default_rng(1)
    length = len(engines.embedder()(["harbour"])[0])

    def made_up(texts: list[str]) -> np.ndarray:
        return generator.standard_normal((len(texts), length), np.float32) / length**0.5

    with patch.object(engines, "embedder", return_value=made_up):
        while embed_next(workspace):
            pass
    workspace.search_entries.update(awaits_comparison=False, awaits_judging=False)


def sign_in() -> None:
    """Prints the inbox's path, and the cookie that lets a browser in."""
    cookie = _signed_in().cookies[settings.SESSION_COOKIE_NAME]
    inbox = reverse("inbox", args=[WORKSPACE])
    print(json.dumps([inbox, {"name": cookie.key, "value": cookie.value}]))


def _signed_in() -> Client:
    browser = Client(headers={"Host": "localhost"})
    browser.force_login(models.User.objects.get())
    return browser


def time_pages() -> None:
    browser, times = _signed_in(), {}
    for label, (name, query) in LISTS.items():
        address = reverse(name, args=[WORKSPACE], query=query)
        times[label] = _median(lambda address=address: browser.get(address).status_code)
    print(json.dumps(times))


def _median(request: Callable[[], int]) -> float:
    """Less the first request, which loads templates and indexes."""
    times = []
    for _ in range(REQUESTS + 1):
        started = time.perf_counter()
        if (status := request()) != 200:
            raise RuntimeError(f"A page answered {status}.")
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times[1:])
