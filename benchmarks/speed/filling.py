"""Writes facts through the actions, with no server. Django must be set up first."""

from datetime import timedelta
from itertools import islice
from unittest.mock import patch

import numpy as np
from django.db import transaction
from django.utils import timezone

from benchmarks.speed.plan import AGENT, MODEL, USER, WORKSPACE
from benchmarks.speed.texts import all_facts, facts
from benchmarks.speed.vectors import BATCH, vectors_of
from memoryhub.accounts import tokens
from memoryhub.accounts.workspaces import ensure_workspace
from memoryhub.backups.catalogue import current_plan
from memoryhub.core import access, engines
from memoryhub.core.bulk_insert import insert_columns
from memoryhub.core.paging import batched
from memoryhub.inference.vectors import unit_length
from memoryhub.memories.remembering import Remembered, remember_all
from memoryhub.models import Embedding, Job, Memory, SearchEntry
from memoryhub.models.base import digest_of, new_id
from memoryhub.schemas import MemoryDraft
from memoryhub.screening import prose
from memoryhub.search.embedding import embed_next
from memoryhub.search.scopes import analysed
from memoryhub.vocabulary import Status, Tier
from memoryhub.worker.handlers import SCHEDULES


def write(stop: int, start: int) -> None:
    """Leaves them in all three lines."""
    _write([fact.text for fact in facts(stop, start)], _agent())


def fill(count: int) -> None:
    """Leaves them embedded and in no line, as if they had been compared and judged with nothing found."""
    if engines.vector_space() != MODEL:
        raise SystemExit(f"This measures {MODEL}, and the settings name another embedder.")
    agent = _agent()
    for texts in batched((fact.text for fact in facts(count)), BATCH):
        _write(texts, agent)
        known = dict(zip(texts, vectors_of(texts), strict=True))
        with patch.object(engines, "embedder", return_value=lambda asked, known=known: [known[one] for one in asked]):
            while embed_next(agent.workspace):
                pass
    agent.workspace.search_entries.update(awaits_comparison=False, awaits_judging=False)
    put_off_upkeep()


def grow(stop: int, start: int) -> None:
    """Adds to what `fill(start)` left, quickly: with no history, and with blends of its vectors."""
    real, chance = vectors_of([fact.text for fact in facts(start)]), np.random.default_rng(1)
    model = Memory.objects.values(*(field.attname for field in Memory._meta.fields)).first()
    alike = {name: value for name, value in model.items() if name not in ("id", "text", "repeat_key")}
    scope = {"workspace_id": WORKSPACE, "user_id": USER}
    for texts in batched((fact.text for fact in islice(all_facts(), start, stop)), 10 * BATCH):
        ids, digests = [new_id() for _text in texts], list(map(digest_of, texts))
        blends = unit_length(real[chance.integers(start, size=(2, len(texts)))].sum(axis=0))
        items = {"item_id": ids, "digest": digests}
        with transaction.atomic():
            insert_columns(Memory, {"id": ids, "text": texts, "repeat_key": digests}, **alike)
            terms = list(map(analysed, texts))
            insert_columns(SearchEntry, items | {"terms": terms}, tier=Tier.FACT, searchable=True, **scope)
            vectors = [blend.tobytes() for blend in blends]
            insert_columns(Embedding, items | {"vector": vectors}, space=MODEL, archive=False, **scope)
    put_off_upkeep()


def put_off_upkeep() -> None:
    """A new server would first back the store up and keep house, which is only waited for."""
    now, plan = timezone.now(), current_plan()
    plan.next_at = now + timedelta(hours=plan.every_hours)
    plan.save()
    for schedule in SCHEDULES:
        due = {"kind": schedule.kind, "scheduled_for": schedule.last_due(now)}
        Job.objects.get_or_create(**due, defaults={"state": Job.State.DONE, "finished_at": now})


def _agent() -> access.Actor:
    workspace = ensure_workspace(WORKSPACE, author=access.COMMAND_LINE)
    return access.actor_for_token(tokens.create_agent_token(AGENT, actor=access.operator_of(workspace)))


def _write(texts: list[str], agent: access.Actor) -> None:
    # Filling is not timed, and screening would hold a few of these harmless facts.
    with patch.object(prose, "tags_of", return_value=prose.Tags()):
        outcomes = remember_all([MemoryDraft(text=text, user_id=USER) for text in texts], actor=agent)
    for text, outcome in zip(texts, outcomes, strict=True):
        if not (isinstance(outcome, Remembered) and outcome.created and outcome.memory.status == Status.ACTIVE):
            raise SystemExit(f"This was not stored as a new, active memory: {text}")
