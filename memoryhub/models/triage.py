from django.db import models

from memoryhub import limits
from memoryhub.models.base import Attributed, Record
from memoryhub.models.proposals import Proposal
from memoryhub.models.workspaces import Workspace


class Comment(Attributed):
    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="comments")
    text = models.TextField(help_text="Empty once a memory on its card has been erased.")

    class Meta:
        ordering = ["id"]


class Presence(Record):
    """The card that a reviewer last had in front of them. It is in no backup, so it names the card by value."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="presences", db_index=False)
    name = models.CharField(max_length=limits.LABEL)
    proposal_id = models.UUIDField()
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_presence_per_person")]
