from datetime import timedelta

from django.utils import timezone

from memoryhub.models import Job
from memoryhub.queries.beacons import PAUSE
from memoryhub.vocabulary import Lane

PATIENCE = timedelta(minutes=1)


def lanes_with_work() -> list[Lane]:
    return [Lane(lane) for lane in Job.objects.claimable().values_list("lane", flat=True).distinct()]


def workers_are_stalled() -> bool:
    """Whether work has been waiting in a lane where nothing is running."""
    if PAUSE.is_lit():
        return False
    now = timezone.now()
    busy_lanes = Job.objects.filter(state=Job.State.RUNNING, run_after__gt=now).values("lane")
    return Job.objects.claimable().filter(run_after__lt=now - PATIENCE).exclude(lane__in=busy_lanes).exists()
