"""Lets days pass in a workspace. Actions take their time from the real clock, so all that they stored is moved back."""

from datetime import timedelta
from typing import Any

from django.db.models import DateTimeField, F, QuerySet

from memoryhub.models import (
    Changeset,
    Decision,
    ProposalItem,
    RecallTally,
    Signal,
    Turn,
    Version,
    Workspace,
)


def let_days_pass(workspace: Workspace, days: int) -> None:
    span = timedelta(days=days)
    tallies = RecallTally.objects.filter(memory__workspace=workspace)
    for rows in (*_dated_rows(workspace), tallies):
        moments = [field.name for field in rows.model._meta.fields if isinstance(field, DateTimeField)]
        rows.update(**{name: F(name) - span for name in moments})
    # Oldest first, since a day has only one tally.
    for day in tallies.dates("day", "day"):
        tallies.filter(day=day).update(day=day - span)


def _dated_rows(workspace: Workspace) -> list[QuerySet[Any]]:
    """Not the workspace itself: backups are due from its creation, and would be overdue at once."""
    return [
        workspace.agents.all(),
        workspace.audit_entries.all(),
        workspace.conversations.all(),
        workspace.memories.all(),
        workspace.proposals.all(),
        workspace.search_entries.all(),
        Changeset.objects.filter(workspace=workspace),
        Decision.objects.filter(proposal__workspace=workspace),
        ProposalItem.objects.filter(proposal__workspace=workspace),
        Signal.objects.filter(memory__workspace=workspace),
        Turn.objects.filter(conversation__workspace=workspace),
        Version.objects.filter(memory__workspace=workspace),
    ]
