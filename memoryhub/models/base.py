import hashlib
import json
from uuid import UUID

from django.db import models
from django.utils import timezone
from uuid_utils.compat import uuid7

from memoryhub import limits
from memoryhub.models import labels
from memoryhub.scoring.evidence import same_name
from memoryhub.vocabulary import Source


def new_id() -> UUID:
    """Ids sort by creation, which pagination relies on, and never clash between installations."""
    return uuid7()


def digest_of(*parts: str) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


class Record(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        # Never the text: this string can reach a log.
        return str(self.id)


class Attributed(Record):
    """Names its actor by value, so that history outlives accounts and tokens."""

    actor_kind = models.CharField(max_length=16, choices=labels.actor_kinds)
    actor_name = models.CharField(max_length=limits.LABEL)
    token_id = models.UUIDField(null=True, blank=True)

    class Meta:
        abstract = True

    def voice_for(self, source: str, reference: str = "") -> str:
        """A named source speaks for itself, whoever relays it. Otherwise it is the actor's word, or its user's."""
        if name := same_name(reference):
            return f"ref:{name}"
        whose = "user" if source in (Source.STATED, Source.CONFIRMED) else "own"
        return f"{self.actor_kind}:{self.actor_name}:{whose}"


class Scoped(models.Model):
    """An empty label means unset."""

    user_id = models.CharField(max_length=limits.LABEL, blank=True)
    agent_id = models.CharField(max_length=limits.LABEL, blank=True)
    run_id = models.CharField(max_length=limits.LABEL, blank=True)

    class Meta:
        abstract = True
