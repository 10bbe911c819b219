import threading
from queue import SimpleQueue

import pytest
from django.db import transaction
from django.utils import timezone

from memoryhub.core import broker, jobs, waking
from memoryhub.vocabulary import JobKind, Lane
from memoryhub.worker import celery


@pytest.fixture
def published(settings, monkeypatch):
    settings.REDIS_URL, lanes = "redis://redis.invalid/0", []
    monkeypatch.setattr(jobs, "waker", waking.Waker())
    monkeypatch.setattr(waking, "GAP_SECONDS", 0)
    monkeypatch.setattr(waking, "EXIT_SECONDS", 60)
    monkeypatch.setattr(broker.app, "send_task", lambda _name, arguments, **_options: lanes.extend(arguments))

    def since_last_asked():
        jobs.waker.flush()
        found, lanes[:] = set(lanes), []
        return found

    return since_last_asked


def test_a_job_is_published_once_it_is_committed(db, published, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        jobs.enqueue(JobKind.TIDY)
        with transaction.atomic():
            jobs.enqueue(JobKind.BACKUP)
            transaction.set_rollback(True)
        assert published() == set()

    assert published() == {Lane.UPKEEP}


def test_a_write_neither_waits_for_redis_nor_fails_with_it(
    agent, published, monkeypatch, django_capture_on_commit_callbacks
):
    asked, timed_out = SimpleQueue(), threading.Event()

    def hang(name, *_arguments, **_options):
        asked.put(name)
        timed_out.wait(60)
        raise TimeoutError

    with monkeypatch.context() as outage:
        outage.setattr(broker.app, "send_task", hang)
        with django_capture_on_commit_callbacks(execute=True):
            agent.remember("The parrot is green")
        asked.get(timeout=60)
        with django_capture_on_commit_callbacks(execute=True):
            agent.remember("The ferry is slow")
        assert asked.empty()
        timed_out.set()
        assert published() == set()

    with django_capture_on_commit_callbacks(execute=True):
        jobs.enqueue(JobKind.TIDY)
    assert published() == {Lane.UPKEEP}


def test_the_tick_finds_a_lost_message_a_due_retry_and_a_dead_workers_job(
    db, published, monkeypatch, time_machine, django_capture_on_commit_callbacks
):
    def tick():
        with django_capture_on_commit_callbacks(execute=True):
            celery.tick()
        return published()

    monkeypatch.setattr(celery, "fire_due_schedules", lambda: None)
    for kind in (JobKind.TIDY, JobKind.BACKUP, JobKind.NOTIFY):
        jobs.enqueue(kind)
    jobs.fail(jobs.claim(Lane.BACKUP), "The disk is full.")
    jobs.claim(Lane.OUTBOX)
    assert tick() == {Lane.UPKEEP}

    time_machine.move_to(timezone.now() + jobs.LEASE)

    assert tick() == {Lane.UPKEEP, Lane.BACKUP, Lane.OUTBOX}


def test_messages_for_a_busy_lane_make_it_look_once_more():
    looks = []

    def work():
        looks.append(len(looks))
        if len(looks) == 1:
            lane()
            lane()
            assert looks == [0]

    lane = celery.OneAtATime(work)
    lane()

    assert looks == [0, 1]
