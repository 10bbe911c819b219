"""What ranking a shortlist loses against reading a large scope whole. Django must be set up first."""

import sys
from unittest.mock import patch

from django.utils import timezone

from benchmarks.speed.plan import TOP, USER, WORKSPACE
from benchmarks.speed.texts import asked_about, facts
from memoryhub.conflicts.claims import BY_MEANING
from memoryhub.core import engines
from memoryhub.models import Workspace
from memoryhub.search import index
from memoryhub.search.index_cache import current_indexes
from memoryhub.search.ranking import nearest, rank
from memoryhub.search.scopes import scopes_for
from memoryhub.vocabulary import Tier


def print_overlaps(stored: int, questions: int) -> None:
    asked = asked_about(facts(stored), questions)
    queries = engines.query_embedder()([fact.question for fact in asked])
    texts = engines.embedder()([fact.text for fact in asked])
    selection = index.Selection(now=timezone.now(), tiers=[Tier.FACT])
    with current_indexes(Workspace.objects.get(slug=WORKSPACE), scopes_for(USER), with_vectors=True) as indexes:
        for search in (
            lambda number: rank(indexes, asked[number].question, queries[number], selection, TOP),
            lambda number: nearest(indexes, texts[number], selection, BY_MEANING),
        ):
            found = {(number, one.item_id) for number in range(len(asked)) for one in search(number)}
            with patch.object(index, "READ_WHOLE_UP_TO", sys.maxsize):
                exact = {(number, one.item_id) for number in range(len(asked)) for one in search(number)}
            print(len(found & exact) / len(exact))
