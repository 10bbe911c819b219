from django.db import models
from django.db.models import Q

from memoryhub.detect.verdicts import Method
from memoryhub.models.base import Record
from memoryhub.models.memories import Memory


class Judgement(Record):
    """What a judge said of two texts. It is backed up, since judging a large store again takes hours."""

    key = models.CharField(max_length=32, db_index=True, help_text="Of the workspace, the judge and the two texts.")
    older = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    newer = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    rule = models.CharField(max_length=40, blank=True, help_text="Which judge it was.")
    scores = models.JSONField(default=list, blank=True, help_text="For each relation. Empty if it gave no answer.")

    class Meta:
        indexes = [models.Index(fields=["created_at"], condition=Q(rule=Method.CHAT.value), name="judgement_by_chat")]
