from django.db import models

from memoryhub import limits
from memoryhub.models.base import Record
from memoryhub.models.memories import Memory


class RecallTally(Record):
    """How often one caller was given one memory on one day. Queries are not kept."""

    memory = models.ForeignKey(Memory, models.PROTECT, related_name="recall_tallies", db_index=False)
    actor_name = models.CharField(max_length=limits.LABEL)
    day = models.DateField()
    count = models.PositiveIntegerField(default=0)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField(db_index=True)

    class Meta:
        verbose_name_plural = "recall tallies"
        constraints = [models.UniqueConstraint(fields=["memory", "actor_name", "day"], name="one_tally_per_day")]
