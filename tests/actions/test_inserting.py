import pytest
from django.db import IntegrityError, transaction

from memoryhub.actions.inserting import FEWEST_TO_COPY, insert_all
from memoryhub.models import Memory

AWKWARD = 'a\ttab, a\r\nbreak, \\N, \\., "quotes", %s and 貓'


@pytest.mark.parametrize("count", [1, FEWEST_TO_COPY])
def test_values_are_stored_as_they_came_and_constraints_hold(agent, count):
    items = [{"text": f"{n}: {AWKWARD}", "tags": [AWKWARD], "metadata": {AWKWARD: [None, 1.5]}} for n in range(count)]
    agent.ok("POST", "/memories/batch", {"items": items})

    assert list(Memory.objects.order_by("id").values("text", "tags", "metadata")) == items
    assert Memory.objects.filter(expires_at=None, user_id="").count() == count
    with pytest.raises(IntegrityError), transaction.atomic():
        insert_all(Memory.objects.all())
