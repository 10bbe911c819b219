from typing import Any
from uuid import UUID

from ninja import Query, Router

from memoryhub import access
from memoryhub.actions.decisions import decide, undo_decision
from memoryhub.api.auth import Request
from memoryhub.api.schemas import PageOut, ProposalOut, ProposalQuery
from memoryhub.drafts import Choice
from memoryhub.queries.proposals import list_proposals

router = Router(tags=["proposals"])


@router.get("", response=PageOut[ProposalOut])
def read_proposals(request: Request, query: Query[ProposalQuery]) -> dict[str, Any]:
    """Open ones by risk and use, others newest first."""
    page = list_proposals(request.auth, status=query.status, kind=query.kind, cursor=query.cursor, limit=query.limit)
    return {"items": [ProposalOut.of(proposal) for proposal in page.items], "next": page.next}


@router.get("/{uuid:proposal_id}", response=ProposalOut)
def read_proposal(request: Request, proposal_id: UUID) -> ProposalOut:
    return ProposalOut.of(access.get_proposal(request.auth, proposal_id))


@router.post("/{uuid:proposal_id}/decision", response=ProposalOut)
def create_decision(request: Request, proposal_id: UUID, body: Choice) -> ProposalOut:
    """For reviewers and admins. Answers 409 if the proposal is already decided, or out of date."""
    return ProposalOut.of(decide(proposal_id, body, actor=request.auth))


@router.post("/{uuid:proposal_id}/undo", response=ProposalOut)
def undo(request: Request, proposal_id: UUID) -> ProposalOut:
    """Reopens the proposal. Answers 409 if one of its memories has changed since."""
    return ProposalOut.of(undo_decision(proposal_id, actor=request.auth))
