"""Where news goes, and what became of each message. None of this is in a backup."""

from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from memoryhub import limits
from memoryhub.models.accounts import User
from memoryhub.models.base import Record
from memoryhub.models.workspaces import Workspace


class Webhook(Record):
    """Its address is a credential, like its secret: whoever knows it can post to the channel."""

    OLD_SECRET_SIGNS_FOR = timedelta(days=1)

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="webhooks")
    name = models.CharField(max_length=limits.NAME)
    url = models.CharField(max_length=limits.REFERENCE)
    language = models.CharField(max_length=16)
    secret = models.CharField(max_length=64)
    old_secret = models.CharField(max_length=64, blank=True)
    secret_made_at = models.DateTimeField(default=timezone.now)
    is_gone = models.BooleanField(default=False, help_text="It answered 410, and so hears only tests.")

    class Meta:
        ordering = ["id"]

    @property
    def secrets(self) -> list[str]:
        overlaps = self.old_secret and timezone.now() < self.secret_made_at + self.OLD_SECRET_SIGNS_FOR
        return [self.secret, self.old_secret] if overlaps else [self.secret]


Recipient = User | Webhook


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def to(self, recipient: Recipient) -> Self:
        return self.filter(user=recipient) if isinstance(recipient, User) else self.filter(webhook=recipient)

    def due(self) -> Self:
        return self.filter(state=Delivery.State.PENDING, next_attempt_at__lte=timezone.now())


class Delivery(Record):
    """One message to one recipient. It holds no words: each attempt says what is true by then."""

    class Topic(models.TextChoices):
        PROPOSALS = "proposals.waiting", _("Waiting proposals")
        BACKUPS = "backups.alarm", _("Backup alarm")
        TEST = "webhook.test", _("Test message")

    class State(models.TextChoices):
        PENDING = "pending", pgettext_lazy("delivery", "Waiting")
        SENT = "sent", pgettext_lazy("delivery", "Delivered")
        FAILED = "failed", pgettext_lazy("delivery", "Failed")
        DROPPED = "dropped", pgettext_lazy("delivery", "No longer needed")

    class Problem(models.TextChoices):
        """Codes, since a server's own words could quote an address."""

        UNREACHABLE = "unreachable", _("The server could not be reached.")
        INSECURE = "insecure", _("No secure connection could be made. Check the server's certificate.")
        TIMEOUT = "timeout", _("The server did not answer in time.")
        REDIRECTED = "redirected", _("The server redirected, and redirects are not followed.")
        REFUSED = "refused", _("The server refused the message.")
        GONE = "gone", _("The server says that the address is gone.")
        SIGN_IN = "sign_in", _("The mail server refused the name or the password.")
        BAD_ADDRESS = "bad_address", _("The sender's or the recipient's address is not valid.")
        INTERRUPTED = "interrupted", _("The attempt was interrupted.")

    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="deliveries", db_index=False)
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, null=True, blank=True, related_name="deliveries", db_index=False
    )
    topic = models.CharField(max_length=24, choices=Topic)
    number = models.PositiveIntegerField(help_text="Counts the recipient's messages on the topic.")
    told = models.JSONField(default=dict, blank=True, help_text="The marks of the last news that reached them.")
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    next_attempt_at = models.DateTimeField(default=timezone.now, help_text="During an attempt: when its lease ends.")
    finished_at = models.DateTimeField(null=True, blank=True)
    problem = models.CharField(max_length=16, choices=Problem, blank=True)
    status = models.PositiveSmallIntegerField(null=True, blank=True, help_text="The problem's HTTP or SMTP code.")

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [
            models.CheckConstraint(
                condition=Q(user__isnull=False, webhook__isnull=True) | Q(user__isnull=True, webhook__isnull=False),
                name="delivery_has_one_recipient",
            ),
            # Two workers that see the same news arrive at the same number.
            models.UniqueConstraint(fields=["user", "topic", "number"], name="people_are_told_once"),
            models.UniqueConstraint(fields=["webhook", "topic", "number"], name="webhooks_are_told_once"),
        ]
        indexes = [models.Index(fields=["state", "next_attempt_at"], name="delivery_by_state")]

    @property
    def recipient(self) -> Recipient:
        recipient = self.user or self.webhook
        assert recipient is not None
        return recipient
