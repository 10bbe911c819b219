from http import HTTPStatus
from uuid import UUID

from ninja import Query, Router, Status

from memoryhub.api.auth import Request
from memoryhub.api.schemas import ArchivedOut, ConversationOut, ConversationQuery, MemoryOut, PageOut, Paging, TurnOut
from memoryhub.chats.drawing import receive, request_drafts
from memoryhub.core import access
from memoryhub.core.paging import Page
from memoryhub.erasure.erasing import erase_conversation
from memoryhub.memories.conversations import list_conversations, turns_of
from memoryhub.memories.deleting import delete_conversation
from memoryhub.models import Conversation, Turn
from memoryhub.schemas.conversations import NewConversation

router = Router(tags=["conversations"])


@router.post("", response={201: ArchivedOut})
def create_conversation(request: Request, body: NewConversation) -> Status[ArchivedOut]:
    """With `infer`, memories are made of what its user says that is worth keeping.

    Opening turns that the user's last five calls hold, with the same agent and run, are stored but not drawn from
    again. A short answer finds its question in the call before, if that was within twelve hours. Words such as
    "next month" are dated from the turn's `at`.
    """
    drawn = receive(body, actor=request.auth)
    outcome = {
        "secrets_masked": body.secrets_masked,
        "memories": [MemoryOut.model_validate(one.memory) for one in drawn.memories],
        "proposal_ids": [proposal.id for proposal in drawn.forgets],
        "drafting": drawn.drafting,
    }
    return Status(HTTPStatus.CREATED, ArchivedOut.model_validate(drawn.conversation).model_copy(update=outcome))


@router.get("", response=PageOut[ConversationOut])
def read_conversations(request: Request, query: Query[ConversationQuery]) -> Page[Conversation]:
    """Newest first."""
    return list_conversations(request.auth, user_id=query.user_id, cursor=query.cursor, limit=query.limit)


@router.get("/{uuid:conversation_id}", response=ConversationOut)
def read_conversation(request: Request, conversation_id: UUID) -> Conversation:
    return access.get_conversation(request.auth, conversation_id)


@router.get("/{uuid:conversation_id}/turns", response=PageOut[TurnOut])
def read_turns(request: Request, conversation_id: UUID, paging: Query[Paging]) -> Page[Turn]:
    return turns_of(request.auth, conversation_id, cursor=paging.cursor, limit=paging.limit)


@router.delete("/{uuid:conversation_id}", response={202: ConversationOut, 204: None})
def remove_conversation(request: Request, conversation_id: UUID, erase: bool = False) -> Status[Conversation | None]:
    """Answers 202 if the deletion is held for review.

    The memories that cite it stay, with `source_deleted` set. `erase`, for admins, skips the trash.
    """
    if erase:
        erase_conversation(conversation_id, actor=request.auth)
    elif delete_conversation(conversation_id, actor=request.auth).proposal:
        return Status(HTTPStatus.ACCEPTED, access.get_conversation(request.auth, conversation_id))
    return Status(HTTPStatus.NO_CONTENT, None)


@router.post("/{uuid:conversation_id}/drafts", response={202: None})
def create_drafts(request: Request, conversation_id: UUID) -> Status[None]:
    """Draws memories, in the background, from the turns that have not been drawn from yet."""
    request_drafts(conversation_id, actor=request.auth)
    return Status(HTTPStatus.ACCEPTED, None)
