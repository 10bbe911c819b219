"""A memory whose time is up, or soon will be."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core.days import day_of
from memoryhub.errors import Invalid
from memoryhub.memories.writing import Write
from memoryhub.models import Memory, Proposal, ProposalItem, Signal
from memoryhub.proposals import APPROVE, REJECT, Finding
from memoryhub.review.kinds.base import SURE, Effect, Housekeeper, each, not_spared, survey_for
from memoryhub.review.survey import LAPSING, Survey, prefiltered
from memoryhub.review.time_bound import find_time_bound, may_be_time_bound
from memoryhub.schemas import Choice
from memoryhub.vocabulary import ProposalKind, SignalKind, Source, Status

RENEW = "renew"

TIME_BOUND = "time_bound"
UNCONFIRMED = "unconfirmed"

LAPSING_NOTICE = timedelta(days=7)
# Wording that ends further off than this is not worth a reviewer's time yet.
WORDING_NOTICE = timedelta(days=45)
# What a person said stays history. What a tool or a document said goes out of date.
WORKING_KNOWLEDGE = (Source.TOOL, Source.DOCUMENT)


class Expire(Housekeeper):
    kind = ProposalKind.EXPIRE
    risk = 4
    is_clean_up = True
    final_actions = (REJECT, APPROVE)
    unsure_rules = (UNCONFIRMED,)

    def actions(self, proposal: Proposal) -> dict[str, str]:
        if proposal.rule == LAPSING:
            return {RENEW: _("Keep it longer"), APPROVE: _("Let it expire"), REJECT: _("Dismiss")}
        if proposal.rule == UNCONFIRMED:
            return {APPROVE: _("Let them expire"), RENEW: _("Still true"), REJECT: _("Keep")}
        return {APPROVE: _("Let it expire"), REJECT: _("Keep it")}

    def effects(self, proposal: Proposal) -> dict[str, Effect]:
        return {RENEW if proposal.rule == LAPSING else REJECT: Effect.KEEPS, APPROVE: Effect.DROPS}

    def reason(self, proposal: Proposal) -> str:
        seen = proposal.items.all()[0].version
        if proposal.rule == LAPSING:
            return _("It is in use or important, and expires on %(day)s.") % {"day": day_of(_ends_at(proposal))}
        if proposal.rule == UNCONFIRMED:
            return _("A tool or a document said this long ago, and nothing has confirmed it since.")
        message = _("It says “%(phrase)s”, as of %(day)s, but has no expiry.")
        return message % {
            "phrase": proposal.details.get("phrase", "…"),
            "day": seen.in_own_zone(seen.observed_at).date(),
        }

    def outcome(self, proposal: Proposal) -> str:
        ends_at = _ends_at(proposal)
        if proposal.rule == LAPSING:
            return _("Unless you renew it, it leaves recall on %(day)s.") % {"day": day_of(ends_at)}
        if ends_at <= timezone.now():
            return _("What you let expire leaves recall now.")
        return _("The memory leaves recall on %(day)s.") % {"day": day_of(ends_at)}

    def results(self, proposal: Proposal) -> dict[str, str]:
        results = super().results(proposal)
        if proposal.rule == LAPSING:
            lapses = _("Nothing changes: it leaves recall on %(day)s.") % {"day": day_of(_ends_at(proposal))}
            return {RENEW: _("It stays in recall until the time that you give."), APPROVE: lapses, REJECT: lapses}
        if proposal.rule == UNCONFIRMED:
            results[RENEW] = _("They stay in recall, and count as confirmed by you.")
        return results

    def has_grounds(self, proposal: Proposal) -> bool:
        survey = survey_for(proposal)
        if proposal.rule == UNCONFIRMED:
            holds = all(_is_unconfirmed(survey, memory) for memory in proposal.memories)
        else:
            holds = proposal.rule == LAPSING or not any(map(survey.spares, proposal.memories))
        return holds and super().has_grounds(proposal)

    def settled_items(self) -> QuerySet[ProposalItem]:
        """Another expiry is another question."""
        never = Q(version__expires_at=None, memory__expires_at=None)
        return super().settled_items().filter(never | Q(version__expires_at=F("memory__expires_at")))

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        memories = not_spared(proposal, choice)
        if choice.action == RENEW and proposal.rule == LAPSING:
            write.revise_all([(memory, {"expires_at": _later_expiry(memory, choice)}) for memory in memories])
        elif choice.action == RENEW:
            write.signal(
                [
                    Signal.about(memory, SignalKind.CONFIRMED, Source.CONFIRMED, **write.actor.stamp())
                    for memory in memories
                ]
            )
        elif proposal.rule != LAPSING:
            write.revise_all([(memory, _expiring(_ends_at(proposal))) for memory in memories])

    def find(self, survey: Survey) -> Iterator[Finding]:
        eligible = self.eligible(survey.workspace)
        for memory in each(eligible.filter(expires_at__lte=survey.now + LAPSING_NOTICE)):
            if memory.expires_at and (survey.is_in_use(memory) or survey.spares(memory)):
                yield Finding(self.kind, LAPSING, [memory], details={"ends_at": memory.expires_at.isoformat()})
        unconfirmed = []
        dated = Q(backing__in=WORKING_KNOWLEDGE, supported_at__lte=_unconfirmed_from(survey))
        open_ended = eligible.filter(expires_at=None)
        for memory in prefiltered(survey.workspace, open_ended, wording=may_be_time_bound, or_else=dated):
            if finding := self._time_bound(survey, memory):
                yield finding
            elif survey.is_past_grace(memory) and _is_unconfirmed(survey, memory):
                unconfirmed.append((UNCONFIRMED, memory))
        yield from self.grouped(survey, unconfirmed)

    def _time_bound(self, survey: Survey, memory: Memory) -> Finding | None:
        bound = find_time_bound(memory.text, memory.in_own_zone(memory.observed_at))
        notice = WORDING_NOTICE if survey.is_past_grace(memory) else timedelta()
        if bound is None or memory.arc or bound.ends_at > survey.now + notice or not survey.may_set_aside(memory):
            return None
        details = {"phrase": bound.phrase, "ends_at": bound.ends_at.isoformat()}
        return Finding(self.kind, TIME_BOUND, [memory], SURE, details)


def _unconfirmed_from(survey: Survey) -> datetime:
    return survey.now - timedelta(days=survey.policy.unconfirmed_days)


def _is_unconfirmed(survey: Survey, memory: Memory) -> bool:
    is_old = memory.supported_at <= _unconfirmed_from(survey)
    return is_old and memory.backing in WORKING_KNOWLEDGE and survey.may_set_aside(memory)


def _ends_at(proposal: Proposal) -> datetime:
    ends_at = proposal.details.get("ends_at")
    return datetime.fromisoformat(ends_at) if ends_at else proposal.created_at


def _expiring(ends_at: datetime) -> dict[str, Any]:
    now = timezone.now()
    return {"expires_at": ends_at} if ends_at > now else {"expires_at": now, "status": Status.EXPIRED}


def _later_expiry(memory: Memory, choice: Choice) -> datetime | None:
    if choice.expires_at and memory.expires_at and choice.expires_at <= memory.expires_at:
        raise Invalid(_("expires_at: To renew it, choose a later time or none."))
    return choice.expires_at
