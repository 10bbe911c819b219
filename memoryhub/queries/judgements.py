"""What the judges have said before."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from memoryhub.detect.verdicts import Method
from memoryhub.models import Judgement
from memoryhub.queries.paging import batched


def stored_scores(keys: Iterable[str]) -> dict[str, list[float]]:
    rows = (Judgement.objects.filter(key__in=batch).values_list("key", "scores") for batch in batched(set(keys)))
    return {key: scores for batch in rows for key, scores in batch if scores}


def pairs_sent_to_chat() -> int:
    """In the last 24 hours, by all workspaces."""
    return Judgement.objects.filter(rule=Method.CHAT, created_at__gt=timezone.now() - timedelta(days=1)).count()
