"""Autopilot's rule for conflicts: a user's newer statement about themselves wins."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from memoryhub.language.clauses import sentences_in
from memoryhub.language.roles import NOT_USERS
from memoryhub.memories.admission import warnings_about
from memoryhub.memories.vouching import is_vouched_for
from memoryhub.models import Memory, Proposal, ProposalItem, Signal, Turn, Version
from memoryhub.review.kinds.conflict import losers_to
from memoryhub.schemas.conditions import IMMUTABLE_KEY
from memoryhub.vocabulary import (
    UNNAMED_USER,
    ActorKind,
    Event,
    Kind,
    Method,
    ProposalKind,
    ProposalStatus,
    SignalKind,
    Source,
    Status,
    Tier,
)

# No judge has read the others, so their confidence is a constant.
JUDGES = (Method.JUDGE, Method.CHAT)


def is_about_one_user() -> Q:
    """A condition on conflicts: a judge found it among one named user's ordinary memories."""
    is_ordinary = Q(
        version__user_id=OuterRef("user_id"),
        version__kind__in=(Kind.FACT, Kind.PREFERENCE),
        version__tier=Tier.FACT,
        version__status=Status.ACTIVE,
        version__address="",
    )
    others = ProposalItem.objects.filter(~is_ordinary, proposal=OuterRef("pk"))
    return Q(~Exists(others), rule__in=JUDGES) & ~Q(user_id__in=("", UNNAMED_USER))


def guarded_sides() -> QuerySet[ProposalItem]:
    """The items that keep their conflict for people. Only the newest may be a person's word, since it stays."""
    its = {"memory": OuterRef("memory")}
    is_older = Exists(
        ProposalItem.objects.filter(
            proposal=OuterRef("proposal"), version__observed_at__gt=OuterRef("version__observed_at")
        )
    )
    is_vouched = Exists(Memory.objects.filter(is_vouched_for(), pk=OuterRef("memory")))
    brought_back = Version.objects.filter(event=Event.MEMORY_REPLACED, changeset__undone_at__isnull=False, **its)
    # Deciding would outdate or pre-empt these.
    questioned = ProposalItem.objects.filter(
        Q(proposal__details__by_kind=ActorKind.MEMBER)
        | Q(proposal__details__has_key=Proposal.SECONDED)
        | Q(proposal__kind=ProposalKind.CHALLENGE),
        proposal__status=ProposalStatus.OPEN,
        **its,
    )
    return ProposalItem.objects.filter((Q(is_older) & Q(is_vouched)) | Exists(brought_back) | Exists(questioned))


def newer_statement(proposal: Proposal) -> ProposalItem | None:
    """The side that the rule keeps, by the versions that the conflict saw. It takes no query."""
    newest = max(proposal.items.all(), key=lambda item: item.version.observed_at)
    losers = losers_to(newest, proposal)
    wins = losers and _is_the_users_word(newest) and all(_gives_way(loser, newest.version) for loser in losers)
    return newest if wins else None


def is_safe_to_keep(winner: ProposalItem, proposal: Proposal) -> bool:
    """What the versions do not show: a side is suspect or a file's, or the user has since said an older one again."""
    losers = [item.memory_id for item in losers_to(winner, proposal)]
    said_again = Signal.objects.standing().filter(
        memory__in=losers, kind__in=(SignalKind.CORROBORATED, SignalKind.ECHOED), at__gte=_said_at(winner.version)
    )
    # An import without dates is dated by when it ran.
    is_imported = winner.memory.versions.filter(event=Event.MEMORY_IMPORTED).exists()
    if is_imported or _cites_the_assistant(winner) or said_again.exists():
        return False
    return not any(memory.file_lines.exists() or warnings_about(memory) for memory in proposal.memories)


def _cites_the_assistant(item: ProposalItem) -> bool:
    position = item.version.cited_position
    if position is None:
        return False
    cited = Turn.objects.filter(conversation=item.memory.conversation_id, position=position)
    return any(turn.speaker.casefold() in NOT_USERS for turn in cited)


def _is_the_users_word(item: ProposalItem) -> bool:
    version, conversation = item.version, item.memory.conversation
    # A draft that is written in an agent's name differs from the agent's own guess by citing its turn.
    is_a_models = version.author_kind == ActorKind.SYSTEM or version.cited_position is not None
    is_drafted = version.source == Source.INFERRED and is_a_models
    cites_them = conversation is not None and conversation.user_id == version.user_id and not conversation.deleted_at
    return version.source == Source.STATED or (is_drafted and cites_them)


def _gives_way(loser: ProposalItem, winner: Version) -> bool:
    old = loser.version
    has_changed = old.observed_at < _said_at(winner) and old.holds_from < winner.holds_from
    is_mutable = not old.metadata.get(IMMUTABLE_KEY)
    return has_changed and is_mutable and _takes_the_place_of(winner, old) and _makes_one_claim(loser)


def _makes_one_claim(item: ProposalItem) -> bool:
    """A clause that is cut from a longer memory keeps no period, and a short sentence beside it would be lost."""
    sentences = filter(None, map(str.strip, sentences_in(item.version.text)))
    return not item.clause.remainder and sum(not one.endswith(("?", "？")) for one in sentences) <= 1


def _takes_the_place_of(new: Version, old: Version) -> bool:
    """An exception, or something passing, corrects nothing. A later run does correct an earlier one."""
    is_as_wide = new.agent_id in ("", old.agent_id) and (not new.run_id or bool(old.run_id))
    ends = [(new.valid_until, old.valid_until), (new.expires_at, old.expires_at)]
    ends_sooner = any(ours and (theirs is None or ours < theirs) for ours, theirs in ends)
    return is_as_wide and new.applies_when == old.applies_when and not ends_sooner


def _said_at(version: Version) -> datetime:
    """A fast clock must not win over what is said later."""
    return min(version.observed_at, version.created_at)
