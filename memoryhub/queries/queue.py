"""The inbox's list. It is drawn after every decision, so it loads only the words that it shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Count, Q, Window
from django.db.models.functions import Left, RowNumber
from django.db.models.lookups import LessThanOrEqual

from memoryhub.access import Actor
from memoryhub.drafts import InboxFilter
from memoryhub.models import Conversation, Proposal, ProposalConversation, ProposalItem
from memoryhub.queries.inbox import next_waiting, waiting
from memoryhub.queries.paging import Page, first_page

LINES_PER_ROW = 2
LINE_CHARACTERS = 140


@dataclass
class Gist:
    lines: list[str] = field(default_factory=list)
    conversations: list[Conversation] = field(default_factory=list)
    more: int = 0


@dataclass(frozen=True)
class Step:
    """A card, and the page of the list that has it."""

    proposal_id: UUID
    cursor: UUID | None


def page_of_queue(actor: Actor, wanted: InboxFilter, *, cursor: UUID | None, limit: int) -> Page[Proposal]:
    return first_page(waiting(actor, wanted).most_urgent_first(after=cursor).defer("details"), limit)


def gists_of(proposals: Sequence[Proposal]) -> dict[UUID, Gist]:
    gists: defaultdict[UUID, Gist] = defaultdict(Gist)
    rank = Window(RowNumber(), partition_by="proposal_id", order_by="id")
    is_shown: Q = Q(LessThanOrEqual(rank, LINES_PER_ROW))
    on_the_card = Window(Count("id"), partition_by="proposal_id")
    items = ProposalItem.objects.filter(is_shown, proposal__in=proposals).annotate(total=on_the_card)
    for proposal_id, total, line in items.values_list("proposal_id", "total", Left("version__text", LINE_CHARACTERS)):
        gists[proposal_id].lines.append(line)
        gists[proposal_id].more = max(total - LINES_PER_ROW, 0)
    archived = ProposalConversation.objects.filter(proposal__in=[one for one in proposals if one.id not in gists])
    for item in archived.filter(is_shown).annotate(total=on_the_card).select_related("conversation"):
        gists[item.proposal_id].conversations.append(item.conversation)
        gists[item.proposal_id].more = max(item.total - LINES_PER_ROW, 0)
    return gists


def steps_from(
    actor: Actor, wanted: InboxFilter, current: UUID, *, page: Page[Proposal], cursor: UUID | None, limit: int
) -> tuple[Step | None, Step | None]:
    """The cards before and after the current one. Only the edges of the page take a query."""
    ids = [proposal.id for proposal in page.items]
    before = after = None
    if current in ids[1:]:
        before = Step(ids[ids.index(current) - 1], cursor)
    elif cursor or current not in ids:
        earlier = list(waiting(actor, wanted).nearest_before(current).values_list("pk", flat=True)[: limit + 1])
        if earlier:
            its_page = earlier[limit] if len(earlier) > limit else None
            before = Step(earlier[0], cursor if earlier[0] in ids else its_page)
    if current in ids[:-1]:
        after = Step(ids[ids.index(current) + 1], cursor)
    elif (page.next or current not in ids) and (later := next_waiting(actor, wanted, after=current)):
        after = Step(later, cursor if later in ids else current)
    return before, after
