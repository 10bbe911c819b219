from collections.abc import Iterable

from memoryhub.detect.judging import METHOD_VERSION
from memoryhub.detect.verdicts import Verdict
from memoryhub.models import Judgement, Memory
from memoryhub.models.base import digest_of
from memoryhub.queries.paging import batched

Couple = tuple[Memory, Memory]
"""The older memory, then the newer."""


def judgement_key(older: Memory, newer: Memory) -> str:
    return digest_of(older.workspace_id, str(METHOD_VERSION), older.text, newer.text)


def stored_verdicts(couples: Iterable[Couple]) -> dict[Couple, Verdict | None]:
    """For those that the judge has seen. None means that it found them distinct."""
    keys = {couple: judgement_key(*couple) for couple in couples}
    verdicts = {
        judgement.key: judgement.verdict
        for batch in batched(set(keys.values()))
        for judgement in Judgement.objects.filter(key__in=batch)
    }
    return {couple: verdicts[key] for couple, key in keys.items() if key in verdicts}
