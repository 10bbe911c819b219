import threading
from datetime import UTC, datetime, timedelta

import pytest

from memoryhub.core import jobs
from memoryhub.core.jobs import lanes_with_work, workers_are_stalled
from memoryhub.models import Job
from memoryhub.vocabulary import JobKind, Lane
from memoryhub.worker.handlers import HANDLERS, fire_due_schedules
from memoryhub.worker.runner import drain, run_next

pytestmark = pytest.mark.django_db

NOON = datetime(2030, 5, 1, 12, tzinfo=UTC)


def test_a_write_leads_to_a_proposal_with_no_command(agent):
    agent.remember("Deploys are on Tuesday")
    agent.remember("Deploys are on Thursday")
    assert (Job.objects.count(), set(lanes_with_work())) == (2, {Lane.RULES, Lane.INDEX})

    drain(Lane.RULES, threading.Event())

    assert ([card["kind"] for card in agent.proposals()], lanes_with_work()) == (["conflict"], [Lane.INDEX])


@pytest.mark.slow
def test_the_hourly_job_keeps_house_in_every_workspace(team, outsiders, time_machine):
    for each in (team, outsiders):
        each.agent.remember("ok thanks")
    time_machine.move_to(datetime.now(UTC) + timedelta(days=8))

    fire_due_schedules()
    drain(Lane.UPKEEP, threading.Event())

    assert [[card["kind"] for card in each.agent.proposals()] for each in (team, outsiders)] == [["prune"]] * 2
    assert not Job.objects.exclude(error="").exists()


def test_a_running_job_blocks_its_twin_and_nothing_else():
    jobs.enqueue(JobKind.IMPORT, "a")
    running = jobs.claim(Lane.IMPORT)
    for kind, key in [(JobKind.IMPORT, "a"), (JobKind.IMPORT, "b"), (JobKind.BACKUP, "")]:
        jobs.enqueue(kind, key)

    assert (jobs.claim(Lane.IMPORT).key, jobs.claim(Lane.IMPORT)) == ("b", None)
    assert jobs.claim(Lane.BACKUP).kind == JobKind.BACKUP
    jobs.finish(running)
    assert jobs.claim(Lane.IMPORT).key == "a"


def test_a_job_is_taken_over_only_when_its_lease_runs_out(time_machine):
    time_machine.move_to(NOON, tick=False)
    jobs.enqueue(JobKind.TIDY)
    first = jobs.claim(Lane.UPKEEP)
    time_machine.shift(jobs.LEASE * 0.9)
    jobs.renew_lease(first)
    time_machine.shift(jobs.LEASE * 0.9)
    assert jobs.claim(Lane.UPKEEP) is None

    time_machine.shift(jobs.LEASE)
    second = jobs.claim(Lane.UPKEEP)
    jobs.finish(first)

    assert (second.id, second.attempts, Job.objects.get().state) == (first.id, 2, "running")


def test_a_failing_job_backs_off_and_gives_up_without_keeping_the_message(monkeypatch, time_machine):
    monkeypatch.setitem(HANDLERS, JobKind.TIDY, lambda key: int("private words"))
    time_machine.move_to(NOON, tick=False)
    jobs.enqueue(JobKind.TIDY)

    for _ in range(jobs.MOST_ATTEMPTS):
        assert (run_next(Lane.UPKEEP), run_next(Lane.UPKEEP)) == (True, False)
        time_machine.shift(timedelta(hours=1))

    assert (Job.objects.get().state, Job.objects.get().error, run_next(Lane.UPKEEP)) == ("failed", "ValueError", False)


def test_a_schedule_fires_once_and_catches_up_once_after_a_sleep(time_machine):
    def fire_and_finish():
        for _ in range(2):
            fire_due_schedules()
            while job := jobs.claim(Lane.BACKUP):
                jobs.finish(job)
        return [job.scheduled_for.day for job in Job.objects.filter(kind=JobKind.BACKUP).order_by("scheduled_for")]

    time_machine.move_to(NOON)
    assert fire_and_finish() == [1]
    time_machine.shift(timedelta(hours=14))
    assert fire_and_finish() == [1]
    time_machine.shift(timedelta(days=5, hours=2))
    assert fire_and_finish() == [1, 7]


def test_two_clocks_that_both_look_first_still_fire_once():
    for _ in range(2):
        jobs.enqueue(JobKind.BACKUP, scheduled_for=NOON)
        jobs.claim(Lane.BACKUP)

    assert Job.objects.count() == 1


def test_waiting_work_with_no_worker_is_noticed(time_machine):
    time_machine.move_to(NOON)
    jobs.enqueue(JobKind.TIDY)
    assert not workers_are_stalled()

    time_machine.shift(timedelta(minutes=2))

    assert workers_are_stalled()
