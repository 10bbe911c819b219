from django.db import models
from django.utils import timezone

from memoryhub import limits
from memoryhub.models.base import new_id
from memoryhub.schemas.policy import Policy


class Workspace(models.Model):
    # A natural key: tokens made on a new machine still fit the workspace that a restore brings.
    slug = models.SlugField(primary_key=True, max_length=limits.NAME, allow_unicode=True)
    name = models.CharField(max_length=limits.NAME)
    policy_overrides = models.JSONField(default=dict, blank=True)
    index_epoch = models.UUIDField(default=new_id, help_text="A new value makes every process reload its indexes.")
    version_floor = models.PositiveIntegerField(default=0, help_text="Numbers up to it may predate a restore.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name

    @property
    def policy(self) -> Policy:
        return Policy.model_validate(self.policy_overrides)

    def version_after(self, number: int) -> int:
        """A restore takes versions away, and their numbers must never come to mean other words."""
        return max(number, self.version_floor) + 1
