"""A team's installation, through crashes and outages. The tests share it, and each leaves it whole."""

import re

import pytest
import redis

from memoryhub.conflicts.comparing import CHUNK
from memoryhub.review.bulk import STEP
from memoryhub.vocabulary import Event
from tests.crash.cluster import BEATS, WEBS, WORKERS, WORKSPACES, running_cluster
from tests.crash.traffic import RIVALS, steady_traffic

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("faults")]

# A scan then stops as it writes a card, with the workspace's lock in its hand.
STALL_SCANS, IN_A_SCAN = "LOCK memoryhub_proposalitem IN SHARE MODE", 'INSERT INTO "memoryhub_proposalitem"%'
AT_THE_PLAN = '%"memoryhub_backupplan"%FOR UPDATE'


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


def write_rivals(cluster, workspace, *users):
    items = [{"text": text, "user_id": user} for user in users for text in RIVALS]
    cluster.api(WEBS[0], cluster.agents[workspace], "POST", "/memories/batch", {"items": items})


def recalled(cluster, web, workspace, query, user):
    found = cluster.api(web, cluster.agents[workspace], "POST", "/recall", {"query": query, "user_id": user})
    return {item["text"] for item in found["items"]}


def backups_made(cluster):
    return len(cluster.rows("SELECT 1 FROM memoryhub_auditentry WHERE event = %s", Event.BACKUP_CREATED.value))


def forget_todays_backup(cluster):
    cluster.rows("DELETE FROM memoryhub_job WHERE kind = 'backup'")


def make_the_backup_due(cluster):
    cluster.rows("UPDATE memoryhub_backupplan SET next_at = now() - interval '1 minute'")


@pytest.mark.parametrize(("here", "there"), [WEBS, WEBS[::-1]])
def test_each_web_process_notices_the_others_writes_edits_and_deletes(cluster, here, there):
    def found_there():
        """In capitals only by keyword, and backwards only by vector."""
        cluster.wait_until_idle()
        queries = ("MARMALADE", "edalamram", "GOOSEBERRIES", "seirrebesoog")
        return [recalled(cluster, there, "orchard", query, here) for query in queries]

    token, nothing = cluster.reviewers["orchard"], set()
    assert found_there() == [nothing] * 4

    memory = cluster.api(here, token, "POST", "/memories", {"text": "marmalade", "user_id": here})
    assert found_there() == [{"marmalade"}, {"marmalade"}, nothing, nothing]

    cluster.api(here, token, "PATCH", f"/memories/{memory['id']}", {"text": "gooseberries", "version": 1})
    assert found_there() == [nothing, nothing, {"gooseberries"}, {"gooseberries"}]

    cluster.api(here, token, "DELETE", f"/memories/{memory['id']}")
    assert found_there() == [nothing] * 4


def test_long_scans_in_every_worker_delay_neither_a_backup_nor_a_recall(cluster):
    before = backups_made(cluster)
    with cluster.holding(STALL_SCANS):
        for workspace in WORKSPACES:
            write_rivals(cluster, workspace, "noor")
        cluster.wait_for(lambda: cluster.held_at(IN_A_SCAN) == WORKERS)

        forget_todays_backup(cluster)
        make_the_backup_due(cluster)

        cluster.wait_for(lambda: backups_made(cluster) > before)
        for web in WEBS:
            assert recalled(cluster, web, "harbour", "deploys", "noor") == set(RIVALS)
        assert cluster.held_at(IN_A_SCAN) == WORKERS
    cluster.wait_until_idle()


def test_two_beats_that_find_a_backup_due_at_once_make_one(cluster):
    before = backups_made(cluster)
    forget_todays_backup(cluster)

    with cluster.holding("SELECT 1 FROM memoryhub_backupplan FOR KEY SHARE"):
        make_the_backup_due(cluster)
        cluster.wait_for(lambda: cluster.held_at(AT_THE_PLAN) == WORKERS)
        for _ in range(2):
            cluster.wait_for_both_beats()
        assert cluster.held_at(AT_THE_PLAN) == WORKERS, "Later ticks took the threads of the lanes."
    cluster.wait_for(lambda: backups_made(cluster) > before)
    cluster.wait_for_both_beats()
    cluster.wait_until_idle()

    # Two only if the real time for a backup has come meanwhile.
    ((times_due,),) = cluster.rows("SELECT count(DISTINCT scheduled_for) FROM memoryhub_job WHERE kind = 'backup'")
    assert backups_made(cluster) - before == times_due
    firings = cluster.rows("SELECT kind, scheduled_for FROM memoryhub_job WHERE scheduled_for IS NOT NULL")
    assert len(firings) == len(set(firings)) > 1


@pytest.mark.parametrize("table", ["memoryhub_version", "memoryhub_decision"])
def test_a_web_process_is_killed_halfway_through_a_write_or_a_decision(cluster, table):
    with steady_traffic(cluster) as traffic:
        with cluster.holding(f"LOCK {table} IN SHARE MODE"):
            (web,) = traffic.wait_for(lambda: cluster.held_at(f'INSERT INTO "{table}"%'))
            cluster.kill(web)

        traffic.wait_for_decisions()
        cluster.start(web)
        cluster.wait_until_whole()

    assert set(traffic.repeats) == {None}


def test_a_worker_is_killed_halfway_through_a_batch_and_the_other_finishes_it(cluster):
    token, size = cluster.reviewers["orchard"], 3 * STEP
    write_rivals(cluster, "orchard", *(f"picker-{number}" for number in range(size)))
    cluster.wait_until_idle()
    ids = [card["id"] for card in cluster.api(WEBS[0], token, "GET", f"/proposals?limit={size}")["items"]]

    def decided():
        rows = cluster.rows("SELECT proposal_id::text FROM memoryhub_decision WHERE proposal_id::text = ANY(%s)", ids)
        return sorted(proposal_id for (proposal_id,) in rows)

    with steady_traffic(cluster) as traffic:
        with cluster.holding("SELECT 1 FROM memoryhub_proposal WHERE id = %s FOR SHARE", ids[size // 2]):
            batch = cluster.api(WEBS[0], token, "POST", "/batches", {"action": "reject", "proposal_ids": ids})
            (worker,) = traffic.wait_for(lambda: {*cluster.held_at('UPDATE "memoryhub_proposal"%')} & {*WORKERS})
            cluster.kill(worker)
        assert decided() == sorted(ids[:STEP])

    assert decided() == sorted(ids)
    assert cluster.rows("SELECT state, attempts FROM memoryhub_job WHERE key = %s", batch["id"]) == [("done", 2)]
    cluster.start(worker)
    cluster.wait_until_whole()


def test_two_workers_share_a_backlog_and_the_one_whose_turn_it_is_is_killed(cluster):
    first, last = ([{"text": text, "user_id": user} for text in RIVALS] for user in ("first", "last"))
    between = [{"text": "The orchard has a gate", "user_id": f"walker-{number}"} for number in range(CHUNK)]
    leased = "FROM memoryhub_job WHERE kind = 'compare' AND state = 'running' AND first_entry IS NOT NULL"

    with cluster.holding(STALL_SCANS):
        cluster.api(WEBS[0], cluster.agents["orchard"], "POST", "/memories/batch", {"items": first + between + last})
        (worker,) = cluster.wait_for(lambda: cluster.held_at(IN_A_SCAN))
        sizes = f"SELECT last_entry - first_entry + 1 {leased} ORDER BY first_entry"
        cluster.wait_for(lambda: cluster.rows(sizes) == [(CHUNK,), (4,)])
        cluster.kill(worker)
    # Another test waits for a lease to run out.
    cluster.rows("UPDATE memoryhub_job SET run_after = now() WHERE state = 'running' AND key = 'orchard'")
    cluster.start(worker)
    cluster.wait_until_idle()

    cards = "SELECT user_id FROM memoryhub_proposal WHERE user_id IN ('first', 'last') ORDER BY id"
    assert cluster.rows(cards) == [("first",), ("last",)]
    cluster.wait_until_whole()


def test_a_command_publishes_its_job_before_it_exits(cluster):
    script = "import os; from memoryhub.core import jobs; jobs.enqueue(jobs.JobKind.TIDY); print(os.getpid())"
    with redis.Redis.from_url(cluster.broker.url) as client, client.pubsub() as listener:
        listener.psubscribe("*")
        pid = cluster.hub.run("shell", "--no-imports", "--command", script)

        # A message names the process that sent it.
        cluster.wait_for(lambda: pid in re.findall(r"gen(\d+)@", str(listener.get_message())))
    cluster.wait_until_idle()


def test_redis_is_stopped_started_and_flushed(cluster):
    with steady_traffic(cluster) as traffic:
        logs = {name: cluster.hub.output(name) for name in (*WORKERS, *BEATS)}
        cluster.broker.crash()
        # It stays down until each process that uses it has complained.
        traffic.wait_for(lambda: all(cluster.hub.output(name) != log for name, log in logs.items()))
        traffic.wait_for_writes()

        cluster.broker.start()
        traffic.wait_for_decisions()
        with redis.Redis.from_url(cluster.broker.url) as client:
            client.flushall()

    assert traffic.repeats == []
    assert_every_process_does_its_part(cluster, "after-redis")


def test_postgresql_crashes_in_mid_scan_and_restarts(cluster):
    with steady_traffic(cluster) as traffic:
        # A decision would stall at the same table, and hold the workspace's lock against the scan.
        with traffic.deciding, cluster.holding(STALL_SCANS):
            traffic.wait_for(lambda: cluster.held_at(IN_A_SCAN))
            cluster.postgres.crash()
        traffic.wait_for(lambda: len(traffic.repeats) >= 4)
        cluster.postgres.start()
        cluster.connect()

    assert set(traffic.repeats) == {503}
    assert_every_process_does_its_part(cluster, "after-postgresql")


def assert_every_process_does_its_part(cluster, user):
    """One of a pair could hide that the other never came back."""
    cluster.wait_for_both_beats()
    with cluster.holding(STALL_SCANS):
        for workspace in WORKSPACES:
            write_rivals(cluster, workspace, user)
        cluster.wait_for(lambda: cluster.held_at(IN_A_SCAN) == WORKERS)
    cluster.wait_until_idle()
    assert [recalled(cluster, web, "harbour", "deploys", user) for web in WEBS] == [set(RIVALS)] * 2
