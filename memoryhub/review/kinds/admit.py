"""A write, edit or delete that waits for a reviewer."""

from typing import Any

from django.utils.translation import gettext as _

from memoryhub.core.access import Author
from memoryhub.memories.admission import Hold, gaps_in, warnings_about
from memoryhub.memories.editing import reworded, with_consequences
from memoryhub.memories.lessons import dropped_conditions
from memoryhub.memories.replacing import dispute
from memoryhub.memories.writing import Write
from memoryhub.models import Memory, Proposal
from memoryhub.models.memories import AUTHOR_FIELDS
from memoryhub.models.proposals import SUSPECT_URGENCY
from memoryhub.proposals import APPROVE, REJECT, Finding
from memoryhub.review.kinds.base import Effect, Handler
from memoryhub.schemas import Choice, MemoryChanges
from memoryhub.screening.suspicion import Risk, suspicions_in
from memoryhub.vocabulary import ActorKind, Kind, ProposalKind, Source, Status


class Admit(Handler):
    kind = ProposalKind.ADMIT
    risk = 6
    is_request = True

    def warnings(self, finding: Finding) -> dict[str, Any]:
        return (
            {} if finding.rule == Hold.DELETE else warnings_about(finding.memories[0], finding.details.get("changes"))
        )

    def risk_of(self, proposal: Proposal) -> int:
        return SUSPECT_URGENCY if proposal.is_suspect else self.risk

    def actions(self, proposal: Proposal) -> dict[str, str]:
        if proposal.rule == Hold.EDIT:
            return {APPROVE: _("Make the change"), REJECT: _("Keep as it is")}
        if proposal.rule == Hold.DELETE:
            return {APPROVE: _("Delete it"), REJECT: _("Keep it")}
        return {APPROVE: _("Keep it"), REJECT: _("Discard it")}

    def effects(self, proposal: Proposal) -> dict[str, Effect]:
        if proposal.rule == Hold.EDIT:
            return {REJECT: Effect.LEAVES_AS_IT_IS, APPROVE: Effect.REVISES}
        if proposal.rule == Hold.DELETE:
            return super().effects(proposal)
        return {APPROVE: Effect.KEEPS, REJECT: Effect.DROPS}

    def reason(self, proposal: Proposal) -> str:
        reasons = {
            Hold.IDENTITY: _("%(agent)s wants to add this to an identity, which is loaded on every turn."),
            Hold.LESSON: _("%(agent)s drew a lesson, and lessons get followed."),
            Hold.SUSPECT: _("It came from %(agent)s."),
            Hold.POLICY: _("This workspace reviews everything that agents write."),
            Hold.DRAFTED: _("A model drew this from a conversation."),
            Hold.REWRITTEN: _("This was held, and has been changed since."),
            Hold.RESTATED: _("This was set aside, and %(agent)s has heard it again."),
            Hold.EDIT: _("%(agent)s wants to change a memory, and may not do so without a person."),
            Hold.DELETE: _("%(agent)s wants to delete a memory that only a person may delete."),
        }
        if proposal.is_suspect:
            reasons[Hold.EDIT] = _("%(agent)s wants to change this memory.")
        if Proposal.ASKED_IN in proposal.details:
            reasons[Hold.DELETE] = _("The user asked to have something forgotten, and most likely meant this.")
        if Proposal.BOTH_CHANGED in proposal.details:
            reasons[Hold(proposal.rule)] = _(
                "This changed both here and in a synced file. %(agent)s sent the file's side."
            )
        reason = reasons[Hold(proposal.rule)] % {
            "agent": proposal.details.get("by") or proposal.memories[0].author_name
        }
        return " ".join([*_warnings(proposal), reason, *_cautions(proposal)])

    def outcome(self, proposal: Proposal) -> str:
        if proposal.rule == Hold.EDIT:
            return _("The change is made, as a new version.")
        if proposal.rule == Hold.DELETE:
            return _("The memory is deleted.")
        return _("The memory becomes active, and agents can recall it.")

    def results(self, proposal: Proposal) -> dict[str, str]:
        if proposal.rule in (Hold.EDIT, Hold.DELETE):
            rejected = _("The memory stays as it is.")
        else:
            rejected = _("The memory is set aside as rejected, and no agent recalls it.")
        return super().results(proposal) | {REJECT: rejected}

    def has_grounds(self, proposal: Proposal) -> bool:
        (memory,) = proposal.memories
        return proposal.rule in (Hold.EDIT, Hold.DELETE) or memory.current_status != Status.EXPIRED

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        (memory,) = proposal.memories
        asked = with_consequences(memory, requested_changes(proposal), by=_requester(proposal))
        # An unedited text box must not pass for the reviewer's own wording.
        if choice.text not in (None, asked.get("text", memory.text)):
            for name in ("text", "source", *AUTHOR_FIELDS):
                asked.pop(name, None)
            asked |= reworded(memory, choice.text, by=write.actor)
        asked |= choice.model_dump(include={"applies_when", "basis"}, exclude_none=True)
        write.revise(memory, **asked)
        if memory.current_status == Status.ACTIVE:
            author = Author(kind=ActorKind(memory.actor_kind), name=memory.actor_name)
            for old in write.actor.workspace.memories.filter(pk__in=proposal.details.get("replaces", ())):
                dispute(memory, old, by=author, actor=write.actor)

    def reject(self, write: Write, proposal: Proposal) -> None:
        (memory,) = proposal.memories
        if memory.status == Status.PENDING and proposal.rule not in (Hold.EDIT, Hold.DELETE):
            write.revise(memory, status=Status.REJECTED)


def _requester(proposal: Proposal) -> Author:
    return Author(kind=ActorKind(proposal.details.get("by_kind", ActorKind.AGENT)), name=proposal.details.get("by", ""))


def _warnings(proposal: Proposal) -> list[str]:
    if not proposal.is_suspect:
        return []
    (item,) = proposal.items.all()
    suspicions = suspicions_in(item.version.content() | requested_changes(proposal))
    warnings = [_warning_of(risk) for risk in dict.fromkeys(suspicion.risk for suspicion in suspicions)]
    if unseen := proposal.details.get("destinations"):
        message = _("This sends something to %(addresses)s, which nobody here has named before.")
        warnings.append(message % {"addresses": ", ".join(unseen[:3])})
    return warnings or [_warning_of(Risk.INSTRUCTION)]


def _warning_of(risk: Risk) -> str:
    return {
        Risk.INSTRUCTION: _("This reads as an instruction, or a permission, to do something risky."),
        Risk.COMMAND: _("This has a command that can leak or destroy data, or turn off a safeguard."),
        Risk.OVERRIDE: _("This reads as an attempt to override an agent's instructions."),
        Risk.HIDDEN: _("This has hidden characters, which a model reads and a person does not see."),
        Risk.SECRET: _("This seems to hold a secret."),
    }[risk]


def _cautions(proposal: Proposal) -> list[str]:
    (item,) = proposal.items.all()
    if proposal.rule == Hold.DELETE:
        return []
    missing = {
        "applies_when": _("It does not say where it applies."),
        "basis": _("It does not say what it rests on."),
    }
    after = Memory(**(item.version.content() | requested_changes(proposal)))
    cautions = [missing[name] for name in gaps_in(after)]
    if after.kind == Kind.LESSON and after.source == Source.INFERRED:
        cautions.append(_("It rests only on the agent's own reflection."))
    if proposal.details.get("replaces"):
        cautions.append(_("It is meant to replace another memory. If you keep it, their conflict comes next."))
    if dropped := dropped_conditions(after):
        cautions.append(_("Generalising drops these conditions: %(conditions)s.") % {"conditions": "; ".join(dropped)})
    return cautions


def requested_changes(proposal: Proposal) -> dict[str, Any]:
    if proposal.rule == Hold.EDIT:
        return MemoryChanges.model_validate({"version": 0, **proposal.details.get("changes", {})}).given()
    return {"status": Status.DELETED if proposal.rule == Hold.DELETE else Status.ACTIVE}
