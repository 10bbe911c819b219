"""A block for a prompt: the identity, then what the query needs, within a size."""

from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from memoryhub.access import Actor
from memoryhub.drafts import ContextQuery
from memoryhub.formats import prompt
from memoryhub.formats.prompt import Passage, Section
from memoryhub.language import estimate_tokens
from memoryhub.models import Memory, Turn
from memoryhub.queries.identity import identity_of
from memoryhub.queries.recall import Recalled, find_relevant, load_memories, scope_of
from memoryhub.screening.instructions import risky_instruction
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
    relevant = _worth_sending(actor, query, besides=loaded)
    groups = list(_with_rivals(actor, query, [*(Recalled(line, 1.0) for line in loaded), *relevant]))
    passages = [_passage(group, is_identity=group[0].item in loaded) for group in groups]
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
    found = [one for one in found if not _is_a_risky_turn(one.item)]
    return [one for one in found if one.score >= WORTH_SENDING * found[0].score]


def _is_a_risky_turn(item: Memory | Turn) -> bool:
    """Nobody reviews the archive, so it would be a way round the hold."""
    return isinstance(item, Turn) and risky_instruction(f"{item.speaker}: {item.text}") is not None


def _with_rivals(actor: Actor, query: ContextQuery, found: list[Recalled]) -> Iterator[list[Recalled]]:
    """Each item once, with the other sides of its dispute even if the query did not find them."""
    user_id, selection = scope_of(actor, query)
    wanted = {rival for one in found if isinstance(one.item, Memory) for rival in one.item.conflicts_with}
    rivals = {
        rival.id: rival
        for rival in load_memories(actor, query, wanted)
        if rival.current_status == Status.ACTIVE
        and rival.user_id in ("", user_id)
        and selection.admits(rival.tier, rival.agent_id, rival.run_id)
    }
    sent: set[UUID] = set()
    for one in found:
        if one.item.id not in sent:
            ids = one.item.conflicts_with if isinstance(one.item, Memory) else []
            group = [one, *(Recalled(rivals[rival], one.score) for rival in ids if rival in rivals.keys() - sent)]
            sent |= {member.item.id for member in group}
            yield group


def _passage(group: list[Recalled], *, is_identity: bool) -> Passage:
    section, first = Section.IDENTITY if is_identity else Section.RELEVANT, group[0].item
    if isinstance(first, Memory) and first.stance == Stance.DISPUTED:
        return Passage(section, prompt.dispute([_line(one.item) for one in group]), len(group))
    if isinstance(first, Memory) and is_identity and first.kind not in (Kind.LESSON, Kind.QUESTION):
        return Passage(section, prompt.identity_line(first.text, first.applies_when))
    return Passage(section, _line(first))


def _line(item: Memory | Turn) -> str:
    if isinstance(item, Turn):
        return prompt.turn(item.text, speaker=item.speaker, day=item.at.date())
    if item.kind == Kind.QUESTION:
        return prompt.question(item.text, **item.question)
    if item.kind == Kind.LESSON:
        return prompt.lesson(item.text, applies_when=item.applies_when, basis=item.basis, standing=_standing(item))
    source, day = Source(item.backing), item.supported_at.date()
    return prompt.claim(item.text, stance=item.stance, source=source, day=day, applies_when=item.applies_when)


def _standing(lesson: Memory) -> str:
    if lesson.validated:
        return "validated on other cases"
    drawn = (
        "from several cases, not yet validated" if lesson.lesson.get("stage") == Stage.EXPERIENCE else "from one case"
    )
    return f"a guess {drawn}" if lesson.backing == Source.INFERRED else drawn
