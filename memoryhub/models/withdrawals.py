from django.db import models

from memoryhub import limits
from memoryhub.models.base import Attributed, Record, digest_of
from memoryhub.models.history import Changeset
from memoryhub.models.memories import Memory
from memoryhub.models.workspaces import Workspace


class Withdrawal(Attributed):
    """Takes back what one source wrote, and how far that has come. Each chunk has a changeset of its own."""

    class State(models.TextChoices):
        CHECKING = "checking"
        WITHDRAWING = "withdrawing"
        WITHDRAWN = "withdrawn"
        STOPPED = "stopped"
        UNDOING = "undoing"
        UNDONE = "undone"

    AT_WORK = (State.CHECKING, State.WITHDRAWING, State.UNDOING)

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="withdrawals")
    target = models.JSONField(help_text="As `WithdrawalTarget`. A `source_ref` is words, and goes once it is checked.")
    source = models.JSONField(default=dict, help_text="As `withdrawals.sources.Identity`.")
    digest = models.CharField(max_length=32, help_text="Of the preview that was confirmed.")
    tasks = models.JSONField(default=list, help_text="As `withdrawals.tasks.Task`: ids and numbers only.")
    state = models.CharField(max_length=16, choices=State, default=State.CHECKING)
    position = models.PositiveIntegerField(default=0, help_text="How many of the tasks have been done and not undone.")
    total = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0, help_text="What this state passed over, since it had changed.")
    undone_by = models.CharField(max_length=limits.LABEL, blank=True)
    error = models.TextField(blank=True, help_text="Why it stopped short.")

    class Meta:
        # Backups leave out "memoryhub_withdrawal", its name up to migration 0012, and hold this one.
        db_table = "memoryhub_sourcewithdrawal"

    @property
    def is_running(self) -> bool:
        return self.state in self.AT_WORK

    @property
    def can_be_undone(self) -> bool:
        """After a restore it may have no tasks left, and still hold back repeats."""
        is_in_effect = self.position > 0 or self.state == self.State.WITHDRAWN
        return self.state != self.State.UNDOING and (self.is_running or is_in_effect)


class WithdrawnClaim(Record):
    """Words that were withdrawn from a memory, by which a repeat is known in any scope.

    It outlasts a restore that takes the memory away.
    """

    memory = models.ForeignKey(Memory, models.PROTECT, null=True, blank=True, related_name="withdrawn_claims")
    changeset = models.ForeignKey(Changeset, models.PROTECT, related_name="withdrawn_claims")
    claim = models.CharField(max_length=32, db_index=True)
    user_key = models.CharField(max_length=32, blank=True, help_text="A digest of its user's id; empty if shared.")

    @staticmethod
    def key_of(user_id: str) -> str:
        return user_id and digest_of(user_id)


class Erasure(Attributed):
    """An entry of the ledger that has been carried out on this data. It shares that entry's id, time and actor."""

    COUNTED = ("memories", "conversations", "turns", "signals")

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="erasures")
    since = models.DateTimeField(help_text="When the oldest of what it erased was stored.")
    targets = models.JSONField(help_text="As `erasure.ledger.Targets`: ids and digests, never content.")

    class Meta:
        ordering = ["-created_at", "-id"]

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(self.targets.get(name, ())) for name in self.COUNTED}
