from django.db import models

from memoryhub.models.base import Record
from memoryhub.models.workspaces import Workspace


class Receipt(Record):
    """What a request with an `Idempotency-Key` was answered, so that sending it again does nothing twice."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="receipts")
    key = models.CharField(max_length=32, unique=True, help_text="A digest of the token's id and the caller's key.")
    request = models.CharField(max_length=32, help_text="A digest of the method, path and body.")
    status = models.PositiveSmallIntegerField()
    answer = models.BinaryField(null=True, help_text="Dropped by any erasure, since it may quote what was erased.")
