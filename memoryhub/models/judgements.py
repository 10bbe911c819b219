from django.db import models

from memoryhub.detect.verdicts import Relation, Rule, Verdict
from memoryhub.models.base import Record
from memoryhub.models.memories import Memory


class Judgement(Record):
    """The judge model's verdict on two texts. It is backed up, since judging a large store again takes hours."""

    key = models.CharField(max_length=32, db_index=True, help_text="Of the workspace, the method and the two texts.")
    older = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    newer = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    relation = models.CharField(max_length=16, blank=True, help_text="Empty if the texts are distinct.")
    rule = models.CharField(max_length=40, blank=True)
    confidence = models.FloatField(default=0.0)
    differences = models.JSONField(default=list, blank=True)

    @property
    def verdict(self) -> Verdict | None:
        if not self.relation:
            return None
        first, second = self.differences or ("", "")
        return Verdict(Relation(self.relation), Rule(self.rule), self.confidence, (first, second))
