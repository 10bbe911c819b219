import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from memoryhub.core import jobs
from memoryhub.core.locks import lock_all, locked, others_paused
from memoryhub.core.process_flags import PAUSE
from memoryhub.memories.usage import flush_recalls
from memoryhub.models import Job, RecallTally
from memoryhub.vocabulary import JobKind, Lane
from memoryhub.worker.handlers import HANDLERS
from memoryhub.worker.runner import run_next
from tests.backups.helpers import restore
from tests.cast import signed_in
from tests.web.pages import url

pytestmark = pytest.mark.slow


@contextmanager
def restoring_elsewhere():
    """Another thread holds what a restore holds."""
    begun, over = threading.Event(), threading.Event()

    def hold():
        with others_paused(), transaction.atomic():
            lock_all()
            begun.set()
            over.wait()
        connection.close()

    with ThreadPoolExecutor() as pool:
        holder = pool.submit(hold)
        assert begun.wait(60)
        try:
            yield
        finally:
            over.set()
            holder.result()


def test_a_writer_is_told_when_to_try_again_and_recall_carries_on(agent):
    agent.remember("Deploys are on Tuesday")

    with restoring_elsewhere():
        refused = agent.send("POST", "/memories", {"text": "Stalls open at six"})
        assert agent.recall("deploys") == ["Deploys are on Tuesday"]
        flush_recalls()

    assert (refused.status_code, refused["Retry-After"]) == (503, "5")
    assert "being restored" in refused.json()["detail"]
    flush_recalls()
    assert RecallTally.objects.get().count == 1


def test_pages_are_served_and_forms_are_refused(reviewer):
    browser = signed_in(reviewer)

    with restoring_elsewhere():
        page = browser.get(url("memories"))
        refused = Client().post(reverse("sign_in"), {"username": "olive", "password": "anything"})

    assert (page.status_code, refused.status_code, refused["Retry-After"]) == (200, 503, "5")


def test_a_worker_waits_and_loses_no_attempt(team, monkeypatch, caplog):
    def caught_by_the_pause(key):
        with restoring_elsewhere(), locked(team.workspace):
            pass

    jobs.enqueue(JobKind.TIDY)
    with restoring_elsewhere():
        assert not run_next(Lane.UPKEEP)
    with monkeypatch.context() as patch:
        patch.setitem(HANDLERS, JobKind.TIDY, caught_by_the_pause)
        assert run_next(Lane.UPKEEP)
    assert run_next(Lane.UPKEEP)

    assert (Job.objects.values_list("state", "attempts").get(), caplog.text) == (("done", 1), "")


def test_no_job_is_taken_over_because_a_restore_outlasted_its_lease(backup, time_machine, monkeypatch):
    jobs.enqueue(JobKind.RESTORE, "the one that is running")
    job = jobs.claim(Lane.BACKUP)
    time_machine.move_to(job.created_at)
    monkeypatch.setattr(
        "memoryhub.restoring.installation.rebuild_index", lambda workspace: time_machine.shift(jobs.LEASE * 9)
    )

    restore(backup.path)

    assert jobs.claim(Lane.BACKUP) is None


def test_writers_that_find_a_dead_restore_do_not_mistake_each_other_for_it(settings):
    with ThreadPoolExecutor(8) as pool:
        for _ in range(20):
            (settings.DATA_DIR / "pause.flag").touch()
            assert not any(pool.map(lambda _: PAUSE.is_raised(), range(8)))


@pytest.mark.processes
def test_a_running_server_pauses_then_serves_the_restored_data(hub):
    token = hub.serve().token("--agent", "scribe")

    def recalled():
        return [item["text"] for item in hub.api(token, "POST", "/recall", {"query": "shop cat"})["items"]]

    def write():
        return hub.fetch("/api/v1/memories", b'{"text": "Stalls open at six"}', Authorization=f"Bearer {token}")[0]

    @contextmanager
    def restore_that_halts_before_its_commit():
        script = Path(__file__).with_name("halting_restore.py")
        command = [sys.executable, script, "backup", "restore", path, "--yes"]
        with subprocess.Popen(command, env=hub.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() == b"halted\n"
            yield process
            process.communicate()

    cat = hub.api(token, "POST", "/memories", {"text": "The shop cat is called Biscuit"})
    path = hub.run("backup", "create").splitlines()[0].removeprefix("Verified ")
    hub.api(token, "DELETE", f"/memories/{cat['id']}")
    hub.api(token, "POST", "/memories", {"text": "The shop cat is called Crumpet"})

    with restore_that_halts_before_its_commit() as process:
        assert (write(), recalled()) == (503, ["The shop cat is called Crumpet"])
        process.kill()
    assert (write(), recalled()) == (201, ["The shop cat is called Crumpet"])

    with restore_that_halts_before_its_commit():
        assert write() == 503
    assert (write(), recalled()) == (201, ["The shop cat is called Biscuit"])
    assert "database is" not in hub.output()
    assert "Traceback" not in hub.output()
