from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memoryhub.memories.remembering import remember
from memoryhub.models import Memory, Proposal
from memoryhub.models.prepared import MOST_VALUES_IN_A_LOOK_UP, prepared
from memoryhub.schemas import MemoryDraft


def build(*, ids, user_id, since, least_version, newest_first):
    memories = Memory.objects.filter(pk__in=ids, user_id__in=("", user_id), version__gte=least_version)
    memories = memories.filter(created_at__gte=since) if since else memories
    return memories.select_related("workspace").order_by("-id" if newest_first else "id")


def test_it_asks_and_answers_as_the_queryset_would(agent):
    users = ["", "ann", "bo", "%s'"]
    drafts = [MemoryDraft(text="The ferry is late", **{"user_id": one} if one else {}) for one in users]
    stored = [remember(draft, actor=agent.actor).memory for draft in drafts]
    ids, rows, sizes = [one.id for one in stored], prepared(build), set()
    usual = {"ids": ids, "user_id": "ann", "since": None, "least_version": 1, "newest_first": False}

    for change in (
        *({"user_id": one} for one in users),
        *({"ids": some} for some in (ids[:1], ids[1:2], ids[:2], set(ids[2:]), [])),
        *({"since": stored[1].created_at + timedelta(days=days)} for days in (-1, 0, 1)),
        *({"least_version": number} for number in (0, 2)),
        {"newest_first": True},
    ):
        with CaptureQueriesContext(connection) as queries:
            expected, found = list(build(**usual | change)), rows(**usual | change)
            assert [(one.id, one.created_at, one.workspace.name) for one in found] == [
                (one.id, one.created_at, one.workspace.name) for one in expected
            ]
        assert len(queries) == (2 if (usual | change)["ids"] else 0)
        sizes.add(len(found))
    assert sizes == {0, 1, 2}


def test_it_builds_once_for_each_shape(db):
    built = []

    @prepared
    def with_texts(*, texts):
        built.append(texts)
        return Memory.objects.filter(text__in=texts)

    for texts in (["a"], ["b"], ["a", "b"], ["c", "d"], ["e"], [], []):
        with_texts(texts=texts)

    assert len(built) == 3


@pytest.mark.services
def test_postgresql_keeps_the_plans_of_look_ups_and_no_others(db):
    @prepared
    def with_arcs(*, arcs):
        return Memory.objects.filter(arc__in=arcs).values_list("source_ref")

    @prepared
    def first_with_arcs(*, arcs):
        return Memory.objects.filter(arc__in=arcs)[:1]

    for _ in range(10):
        first_with_arcs(arcs=["a"])
        with_arcs(arcs=["a", "b"])
        with_arcs(arcs=["a"] * (MOST_VALUES_IN_A_LOOK_UP + 1))
        list(Memory.objects.filter(arc__in=["a", "b", "c"]))

    with connection.cursor() as cursor:
        cursor.execute("SELECT cardinality(parameter_types) FROM pg_prepared_statements WHERE statement ~ 'arc. IN'")
        assert cursor.fetchall() == [(2,)]


def test_one_proposals_items_load_as_those_of_many_do(team, agent, django_assert_num_queries):
    for day in ("Tuesday", "Thursday"):
        agent.remember(f"Deploys are on {day}")
    team.scan()

    def read(proposal):
        return [
            (one.proposal.kind, one.memory.text, one.version.number) for one in proposal.items.all()
        ], proposal.conversations

    expected, proposal = read(Proposal.objects.with_items().get()), Proposal.objects.get().with_items()
    with django_assert_num_queries(0):
        assert read(proposal) == expected
    assert len(expected[0]) == 2
    assert proposal.items.filter(memory__text__endswith="Tuesday").count() == 1
