"""A block for a prompt: the identity, the pinned rules, then what the query needs, within a size."""

from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet

from memoryhub.core.access import Actor
from memoryhub.language import estimate_tokens
from memoryhub.memories import prompt
from memoryhub.memories.history import memories_at
from memoryhub.memories.identity import identity_of
from memoryhub.memories.prompt import Passage, Section
from memoryhub.memories.recall import Recalled, age_order, find_relevant, load_within_scope
from memoryhub.memories.validity import period_of
from memoryhub.models import Memory, Turn
from memoryhub.models.prepared import prepared
from memoryhub.schemas import ContextQuery
from memoryhub.vocabulary import Kind, Source, Stage, Stance, Status, Tier

# A match that scores under this share of the best one only shares a common word with the query.
WORTH_SENDING = 0.4


@dataclass(frozen=True)
class Context:
    text: str
    items: list[Recalled]
    left_out: list[Recalled]
    """For lack of room."""

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)


def build_context(actor: Actor, query: ContextQuery) -> Context:
    loaded, passed_over = _identity(actor, query)
    rules = _pinned(actor, query)
    relevant = _worth_sending(actor, query, besides=[*loaded, *rules])
    wanted = {rival for one in relevant if isinstance(one.item, Memory) for rival in _rivals_of(one.item)}
    rivals = [one for one in load_within_scope(actor, query, period_of(query), wanted) if one not in (*loaded, *rules)]
    # A reviewed line is set beside its fellows alone, or an agent's rival would stand under "Who you are".
    sections = {
        Section.IDENTITY: _with_rivals([Recalled(line, 1.0) for line in loaded], loaded),
        Section.RULES: _with_rivals([Recalled(rule, 1.0) for rule in rules], rules),
        Section.RELEVANT: _with_rivals(relevant, rivals),
    }
    groups = [group for its in sections.values() for group in its]
    passages = [_passage(group, section) for section, its in sections.items() for group in its]
    offered = {one.item for group in groups for one in group}
    left_out = [Recalled(line, 1.0) for line in passed_over if line not in offered]
    text, chosen = prompt.fit(passages, query.max_tokens, also_left_out=len(left_out))
    left_out += [one for position, group in enumerate(groups) if position not in chosen for one in group]
    return Context(text, [one for position in chosen for one in groups[position]], left_out)


def _identity(actor: Actor, query: ContextQuery) -> tuple[list[Memory], list[Memory]]:
    if Tier.IDENTITY not in query.tiers:
        return [], []
    identity = identity_of(actor, query.agent_id, user_id=query.user_id, run_id=query.run_id, as_of=query.as_of)
    loaded = identity.within_budget
    return loaded, [line for line in identity.lines if line not in loaded]


def _worth_sending(actor: Actor, query: ContextQuery, *, besides: list[Memory]) -> list[Recalled]:
    found = [one for one in find_relevant(actor, query) if one.item not in besides] if query.query.strip() else []
    return [one for one in found if one.score >= WORTH_SENDING * found[0].score]


def _pinned(actor: Actor, query: ContextQuery) -> list[Memory]:
    """Oldest first. A date in the task does not change which rules apply."""
    if Tier.FACT not in query.tiers:
        return []
    period = period_of(query.model_copy(update={"query": ""}))
    user_id = actor.pinned_user_id or query.user_id
    if query.as_of:
        pinned = Q(pinned=True, tier=Tier.FACT, user_id__in=("", user_id))
        ids = {one.id for one in memories_at(actor.workspace.memories.all(), query.as_of, pinned)}
    else:
        ids = {key for key, tier in _pinned_for(slug=actor.workspace.slug, user_id=user_id) if tier == Tier.FACT}
    # A rule is sent with no date, so one that is only announced would read as binding.
    rules = (rule for rule in load_within_scope(actor, query, period, ids) if rule.has_begun(period.start))
    return sorted(rules, key=lambda rule: rule.id)


@prepared
def _pinned_for(*, slug: str, user_id: str) -> QuerySet[Memory, tuple[UUID, str]]:
    """Naming every status, and no tier, keeps SQLite on the index of what is pinned."""
    pinned = Memory.objects.filter(workspace=slug, pinned=True, status__in=list(Status), user_id__in=("", user_id))
    return pinned.values_list("pk", "tier")


def _rivals_of(memory: Memory) -> set[UUID]:
    """The other sides of its disputes, and what may have replaced it."""
    return {*memory.conflicts_with, *memory.may_be_replaced_by}


def _with_rivals(found: list[Recalled], candidates: list[Memory]) -> list[list[Recalled]]:
    """Each item once. Rivals share a group, newest first, even if the query did not find them all."""
    known = {one.id: Recalled(one, 0.0) for one in candidates} | {one.item.id: one for one in found}
    groups: list[dict[UUID, Recalled]] = []
    for one in found:
        ids = _rivals_of(one.item) & known.keys() if isinstance(one.item, Memory) else set()
        members = {key: replace(known[key], score=known[key].score or one.score) for key in (one.item.id, *ids)}
        first, *others = [group for group in groups if group.keys() & members.keys()] or [members]
        for group in (members, *others):
            first |= group
        groups = [group for group in groups if group not in others] + [members] * (first is members)
    return [sorted(group.values(), key=_age, reverse=True) for group in groups]


def _age(one: Recalled) -> tuple[datetime, UUID]:
    return age_order(one.item) if isinstance(one.item, Memory) else (one.item.at, one.item.id)


def _passage(group: list[Recalled], section: Section) -> Passage:
    first, is_reviewed = group[0].item, section != Section.RELEVANT
    is_disputed = any(isinstance(one.item, Memory) and one.item.stance == Stance.DISPUTED for one in group)
    if len(group) > 1 or (is_disputed and not is_reviewed):
        together = prompt.dispute if is_disputed else prompt.possible_change
        return Passage(section, together([_line(one.item) for one in group]), len(group))
    if isinstance(first, Memory) and is_reviewed and first.kind not in (Kind.LESSON, Kind.QUESTION):
        return Passage(section, prompt.identity_line(first.text, first.applies_when))
    return Passage(section, _line(first))


def _line(item: Memory | Turn) -> str:
    if isinstance(item, Turn):
        return prompt.turn(item.text, speaker=item.speaker, day=item.said_at.date())
    if item.kind == Kind.QUESTION:
        return prompt.question(item.text, **item.question)
    if item.kind == Kind.LESSON:
        return prompt.lesson(item.text, applies_when=item.applies_when, basis=item.basis, standing=_standing(item))
    # The lines of a dispute are read against each other, so each has the day on which it was first said.
    day = item.in_own_zone(item.observed_at if _rivals_of(item) else item.supported_at).date()
    since, until = (moment and item.in_own_zone(moment).date() for moment in (item.valid_from, item.valid_until))
    label = prompt.label(stance=item.stance, source=Source(item.backing), day=day, since=since, until=until)
    return prompt.claim(item.text, label, applies_when=item.applies_when)


def _standing(lesson: Memory) -> str:
    if lesson.validated:
        return "validated on other cases"
    drawn = (
        "from several cases, not yet validated" if lesson.lesson.get("stage") == Stage.EXPERIENCE else "from one case"
    )
    return f"a guess {drawn}" if lesson.backing == Source.INFERRED else drawn
