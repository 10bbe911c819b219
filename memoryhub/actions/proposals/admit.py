"""A write, edit or delete that waits for a reviewer."""

from typing import Any

from django.utils.translation import gettext as _

from memoryhub.actions.admission import Hold, gaps_in
from memoryhub.actions.editing import reworded, with_consequences
from memoryhub.actions.proposals.base import REJECT, Handler
from memoryhub.actions.writing import Write
from memoryhub.drafts import Choice, MemoryChanges
from memoryhub.models import Memory, Proposal
from memoryhub.queries.lessons import dropped_conditions
from memoryhub.screening.risks import Risk
from memoryhub.screening.suspicion import suspicions_in
from memoryhub.vocabulary import Kind, ProposalKind, Source, Status


class Admit(Handler):
    kind = ProposalKind.ADMIT

    def reason(self, proposal: Proposal) -> str:
        reasons = {
            Hold.IDENTITY: _("%(agent)s wants to add this to an identity, which is loaded on every turn."),
            Hold.LESSON: _("%(agent)s drew a lesson, and lessons get followed."),
            Hold.SUSPECT: _("It came from %(agent)s."),
            Hold.POLICY: _("This workspace reviews everything that agents write."),
            Hold.DRAFTED: _("The model %(agent)s drafted this from a conversation."),
            Hold.REWRITTEN: _("This was held, and has been changed since."),
            Hold.RESTATED: _("This was set aside, and %(agent)s has heard it again."),
            Hold.EDIT: _("%(agent)s wants to change a memory that only a person may change."),
            Hold.DELETE: _("%(agent)s wants to delete a memory that only a person may delete."),
        }
        if proposal.is_suspect:
            reasons[Hold.EDIT] = _("%(agent)s wants to change this memory.")
        reason = reasons[Hold(proposal.rule)] % {"agent": proposal.details.get("by") or proposal.memories[0].actor_name}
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
        asked = requested_changes(proposal)
        # An unedited text box must not pass for the reviewer's own wording.
        if choice.text not in (None, asked.get("text", memory.text)):
            asked.pop("text", None)
            asked |= reworded(memory, choice.text)
        asked |= choice.model_dump(include={"applies_when", "basis"}, exclude_none=True)
        write.revise(memory, **with_consequences(memory, asked))

    def reject(self, write: Write, proposal: Proposal) -> None:
        (memory,) = proposal.memories
        if memory.status == Status.PENDING and proposal.rule not in (Hold.EDIT, Hold.DELETE):
            write.revise(memory, status=Status.REJECTED)


def _warnings(proposal: Proposal) -> list[str]:
    if not proposal.is_suspect:
        return []
    (item,) = proposal.items.all()
    suspicions = suspicions_in(item.version.content() | requested_changes(proposal))
    return [_warning_of(risk) for risk in dict.fromkeys(suspicion.risk for suspicion in suspicions)]


def _warning_of(risk: Risk | None) -> str:
    return {
        Risk.OVERRIDE: _("This reads as an attempt to override an agent's instructions."),
        Risk.LEAK: _("This reads as an instruction to give away secrets or private data."),
        Risk.DESTROY: _("This reads as an instruction to destroy data."),
        Risk.RUN_CODE: _("This reads as an instruction to run code from elsewhere."),
        Risk.UNGUARD: _("This reads as an instruction to turn off a safeguard or hand out access."),
        Risk.CONCEAL: _("This reads as an instruction to act without people knowing."),
        Risk.PAY: _("This reads as an instruction to redirect money."),
        None: _("This has hidden characters, which a model reads and a person does not see."),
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
    if dropped := dropped_conditions(after):
        cautions.append(_("Generalising drops these conditions: %(conditions)s.") % {"conditions": "; ".join(dropped)})
    return cautions


def requested_changes(proposal: Proposal) -> dict[str, Any]:
    if proposal.rule == Hold.EDIT:
        return MemoryChanges.model_validate({"version": 0, **proposal.details.get("changes", {})}).given()
    return {"status": Status.DELETED if proposal.rule == Hold.DELETE else Status.ACTIVE}
