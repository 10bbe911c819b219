"""Sample recalls: proof that reloaded memories can be read, indexed and found."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from memoryhub.actions.indexing import index_memories
from memoryhub.archive import BadBackup
from memoryhub.language import query_terms
from memoryhub.models import Memory
from memoryhub.queries.scopes import Scope, put_entries
from memoryhub.search.index import Index, Selection
from memoryhub.search.ranking import rank
from memoryhub.vocabulary import Status

SAMPLES_FROM_EACH_END = 3


def recall_samples(moment: datetime) -> int:
    """Returns how many were recalled. Call it with the scratch database as the default; it is left as it was."""
    samples = _samples(moment)
    for memory in samples:
        if not _is_recalled(memory, moment):
            message = _("The backup reloads, but the memory %(id)s is not recalled by its own words.")
            raise BadBackup(message % {"id": memory.id})
    return len(samples)


def _samples(moment: datetime) -> list[Memory]:
    """The oldest and the newest, which the primary key finds at once. Some texts have no word to search for."""
    active = Memory.objects.filter(Q(expires_at=None) | Q(expires_at__gt=moment), status=Status.ACTIVE)
    ends = {memory for order in ("id", "-id") for memory in active.order_by(order)[:SAMPLES_FROM_EACH_END]}
    return [memory for memory in ends if query_terms(memory.text)]


def _is_recalled(memory: Memory, moment: datetime) -> bool:
    """Alone in an index of its own: a rival could fairly outrank it, and the cached indexes are the live data's."""
    index = Index()
    with transaction.atomic():
        index_memories(memory.workspace, [memory])
        put_entries(index, Scope(memory.user_id).entries(memory.workspace))
        transaction.set_rollback(True)
    found = rank([index], memory.text, None, Selection(now=moment, tiers=[memory.tier]), limit=1)
    return [match.item_id for match in found] == [memory.id]
