"""Counts ahead what pages must not scan for. It changes nothing that it counts."""

from django.utils import timezone

from memoryhub import access
from memoryhub.actions.locking import locked
from memoryhub.models import AuditEntry, AuditMention, Census, Workspace
from memoryhub.queries.audit import subject_ids
from memoryhub.queries.census import PARTS
from memoryhub.queries.paging import batched

# An entry can name a thousand ids, and other writers wait while they are stored.
ENTRIES_PER_TURN = 25


def take_census(workspace: Workspace) -> None:
    # Read first: if a restore comes in between, the census is then known to be from before it.
    epoch = Workspace.objects.values_list("index_epoch", flat=True).get(pk=workspace.pk)
    began = timezone.now()
    _index_audit_log(workspace)
    counter = access.operator_of(workspace)
    figures = {name: part.count(counter).model_dump(mode="json") for part, name in PARTS.items()}
    with locked(workspace):
        Census(workspace=workspace, taken_at=began, index_epoch=epoch, figures=figures).save()


def _index_audit_log(workspace: Workspace) -> None:
    """Goes by what is missing rather than by what is new, since a restore brings old entries."""
    missing = list(workspace.audit_entries.filter(mentions=None).values_list("pk", flat=True))
    for keys in batched(missing, ENTRIES_PER_TURN):
        entries = AuditEntry.objects.filter(pk__in=keys).values_list("pk", "ids")
        mentions = [AuditMention(entry_id=key, subject_id=one) for key, ids in entries for one in subject_ids(ids)]
        with locked(workspace):
            AuditMention.objects.bulk_create(mentions, ignore_conflicts=True)
