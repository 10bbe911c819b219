from datetime import timedelta

from django.utils import timezone

from memoryhub.models import Memory, Workspace
from memoryhub.vocabulary import Tier


class Survey:
    """What housekeeping needs to know about a workspace, as of one moment."""

    def __init__(self, workspace: Workspace, *, grace: bool = True) -> None:
        self.workspace = workspace
        self.policy = workspace.policy
        self.now = timezone.now()
        self.grace = timedelta(days=self.policy.grace_days if grace else 0)

    def is_past_grace(self, memory: Memory) -> bool:
        return memory.created_at <= self.now - self.grace

    def spares(self, memory: Memory) -> bool:
        """Housekeeping never touches what matters."""
        return memory.tier == Tier.IDENTITY or memory.weight_level > 0
