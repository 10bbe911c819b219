from http import HTTPStatus
from typing import Any
from uuid import UUID

from ninja import Query, Router, Status

from memoryhub.api.auth import Request
from memoryhub.api.schemas import CommentOut, PageOut, Paging, ProposalOut, ProposalQuery
from memoryhub.core import access
from memoryhub.core.paging import Page
from memoryhub.memories.reporting import propose
from memoryhub.models import Comment
from memoryhub.proposals import list_proposals
from memoryhub.review import triage
from memoryhub.review.decisions import decide, undo_decision
from memoryhub.review.triage import list_comments
from memoryhub.schemas import Choice, ProposalDraft
from memoryhub.schemas.review import Assignment, CommentDraft, Snooze

router = Router(tags=["proposals"])


@router.get("", response=PageOut[ProposalOut])
def read_proposals(request: Request, query: Query[ProposalQuery]) -> dict[str, Any]:
    """Open ones by risk and use, others newest first."""
    page = list_proposals(request.auth, status=query.status, kind=query.kind, cursor=query.cursor, limit=query.limit)
    return {"items": [ProposalOut.of(proposal) for proposal in page.items], "next": page.next}


@router.post("", response={200: ProposalOut, 201: ProposalOut})
def create_proposal(request: Request, body: ProposalDraft) -> Status[ProposalOut]:
    """Asks a reviewer to decide a conflict or a merge. Answers 200 with the open proposal that already does.

    An agent gets 409 for what a reviewer has rejected, and a pinned token must own one of the memories. Only a person
    decides it. After a change to one of its memories it is opened again under a new id, if all are still active.
    """
    reported = propose(body, actor=request.auth)
    return Status(HTTPStatus.CREATED if reported.created else HTTPStatus.OK, ProposalOut.of(reported.proposal))


@router.get("/{uuid:proposal_id}", response=ProposalOut)
def read_proposal(request: Request, proposal_id: UUID) -> ProposalOut:
    return ProposalOut.of(access.get_proposal(request.auth, proposal_id))


@router.post("/{uuid:proposal_id}/decision", response=ProposalOut)
def create_decision(request: Request, proposal_id: UUID, body: Choice) -> ProposalOut:
    """For reviewers and admins. Answers 409 if the proposal is already decided, or out of date.

    Every kind takes `reject`, and every decision a `note`. New wording has the source `confirmed`.

    | kind | actions, with their optional fields |
    |---|---|
    | `admit` | `approve` (`text`, `applies_when`, `basis`) |
    | `conflict` | `keep`, with the winner's id as `keep` (`text`, `was_wrong`, `seen`); `keep_both` (`contexts`) |
    | `merge` | `approve` (`keep`, `text`, `spare`) |
    | `challenge` | `narrow`, with `applies_when` or a fact's new `text`; `approve` retires the memory |
    | `question` | `answer`, with `text` |
    | `removal` | `approve` (`spare`, `seen`) |
    | `promote` | `approve` adds the memory to the identity |
    | `expire` | `approve`; for some, `renew` (`expires_at`) |
    | `prune`, `demote`, `retention` | `approve` (`spare`) |

    A removal, and a conflict from six memories on, grows under the same id. With `seen`, the answer is 409 if it has.
    """
    return ProposalOut.of(decide(proposal_id, body, actor=request.auth).proposal)


@router.post("/{uuid:proposal_id}/undo", response=ProposalOut)
def create_decision_undo(request: Request, proposal_id: UUID) -> ProposalOut:
    """Reopens the proposal. Answers 409 if one of its memories has changed since."""
    return ProposalOut.of(undo_decision(proposal_id, actor=request.auth))


@router.put("/{uuid:proposal_id}/assignee", response=ProposalOut)
def change_assignee(request: Request, proposal_id: UUID, body: Assignment) -> ProposalOut:
    """Says who should look at it. Any reviewer can still decide it."""
    return ProposalOut.of(triage.assign(proposal_id, body, actor=request.auth))


@router.put("/{uuid:proposal_id}/snooze", response=ProposalOut)
def change_snooze(request: Request, proposal_id: UUID, body: Snooze) -> ProposalOut:
    """Takes it out of everyone's inbox for a while. It stays open."""
    return ProposalOut.of(triage.snooze(proposal_id, body, actor=request.auth))


@router.delete("/{uuid:proposal_id}/snooze", response=ProposalOut)
def remove_snooze(request: Request, proposal_id: UUID) -> ProposalOut:
    return ProposalOut.of(triage.wake(proposal_id, actor=request.auth))


@router.get("/{uuid:proposal_id}/comments", response=PageOut[CommentOut])
def read_comments(request: Request, proposal_id: UUID, query: Query[Paging]) -> Page[Comment]:
    """For members. Newest first, with those on the stale proposals that it replaced."""
    proposal = access.get_proposal(request.auth, proposal_id)
    return list_comments(request.auth, proposal, cursor=query.cursor, limit=query.limit)


@router.post("/{uuid:proposal_id}/comments", response={201: CommentOut})
def create_comment(request: Request, proposal_id: UUID, body: CommentDraft) -> Status[Comment]:
    return Status(HTTPStatus.CREATED, triage.add_comment(proposal_id, body, actor=request.auth))
