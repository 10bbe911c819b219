"""Tells people and webhooks of waiting proposals and backup alarms."""

from memoryhub.actions.notifying.delivering import fire_deliveries_if_due, run_deliver_job
from memoryhub.actions.notifying.planning import run_notify_job

__all__ = ["fire_deliveries_if_due", "run_deliver_job", "run_notify_job"]
