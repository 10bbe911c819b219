from django.db import models

from memoryhub.models.base import Attributed, Record
from memoryhub.models.proposals import Proposal


class Comment(Attributed):
    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="comments")
    text = models.TextField(help_text="Empty once a memory on its card has been erased.")

    class Meta:
        ordering = ["id"]


class Presence(Record):
    pass
