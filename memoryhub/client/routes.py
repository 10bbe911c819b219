"""What each method asks of the hub, and what it makes of the answer. Nothing here sends or waits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from http import HTTPStatus
from typing import Literal, Unpack

from httpx2 import Response

from memoryhub import limits
from memoryhub.client import arguments
from memoryhub.client.arguments import Id, Moment, NewMemory, NewTurn, ProposalKind, ProposalStatus, SignalKind
from memoryhub.client.calls import Call, Exchange, Listing, encode, parse, path_to
from memoryhub.client.errors import StatusError, error_for
from memoryhub.client.results import (
    Archived,
    Context,
    Conversation,
    Forgotten,
    Identity,
    Memory,
    Page,
    Proposal,
    RecalledMemory,
    RecalledTurn,
    Refused,
    Signal,
    Turn,
    Usage,
    Version,
    Written,
)

BATCH_BYTES = limits.BODY_BYTES // 2


def request(
    method: str,
    path: str,
    body: object = None,
    *,
    query: Mapping[str, object] | None = None,
    idempotency_key: str | None = None,
) -> Exchange[Response]:
    """Calls any route, named by its path below `/api/v1`, with the same retries and errors as the other methods."""
    return (yield Call(method.upper(), path, body, query or {}, idempotency_key))


def remember(text: str, *, related: int | None = None, **fields: Unpack[arguments.NewFields]) -> Exchange[Written]:
    """Stores a memory. A repeat gives the one that exists. `related` asks for older ones that it may replace."""
    return _stored(parse(Memory, (yield Call("POST", "/memories", {"text": text, **fields}, {"related": related}))))


def remember_all(memories: Iterable[NewMemory]) -> Exchange[list[Written | StatusError]]:
    """Stores any number, in batches. Gives, in order, each memory or the error for which it was refused.

    If the call fails part way, call it again: what was already stored counts as a repeat.
    """
    outcomes: list[Written | StatusError] = []
    for batch in _batches(memories):
        page = parse(Page[Memory | Refused], (yield Call("POST", "/memories/batch", {"items": batch})))
        outcomes += [
            _stored(one) if isinstance(one, Memory) else error_for(one.error.status, one.error.detail)
            for one in page.items
        ]
    return outcomes


def get(memory_id: Id) -> Exchange[Memory]:
    return parse(Memory, (yield Call("GET", path_to("memories", memory_id))))


def list_memories(**wanted: Unpack[arguments.MemoryFilter]) -> Listing[Memory]:
    """Active ones unless `status` is given, newest first. Labels match exactly."""
    return Listing(Page[Memory], "/memories", wanted)


def update(memory_id: Id, *, version: int, **changes: Unpack[arguments.MemoryChanges]) -> Exchange[Written]:
    """Changes the fields that are given. Raises `Conflict` if the memory has moved on from `version`."""
    response = yield Call("PATCH", path_to("memories", memory_id), {"version": version, **changes})
    return _written(parse(Memory, response), held=response.status_code == HTTPStatus.ACCEPTED)


def forget(
    memory_id: Id, *, erase: bool = False, sources: bool = False, mentions: Sequence[Id] = ()
) -> Exchange[Forgotten]:
    """Moves a memory to the trash. `erase`, for admins, removes its content for good; `sources`, its turns too.

    `mentions` are the ids of those that `preview_erasure` found and that go too.
    """
    query = {"erase": erase, "sources": sources, "mentions": list(mentions) or None}
    response = yield Call("DELETE", path_to("memories", memory_id), query=query)
    return Forgotten(held=response.status_code == HTTPStatus.ACCEPTED)


def versions(memory_id: Id) -> Listing[Version]:
    """Oldest first."""
    return Listing(Page[Version], path_to("memories", memory_id, "versions"))


def signal(
    memory_id: Id, kind: SignalKind, *, source_ref: str | None = None, note: str | None = None
) -> Exchange[Memory]:
    """Adds evidence of a memory's truth, importance or use, and gives it with its new scores."""
    body = {"kind": kind, "source_ref": source_ref, "note": note}
    return parse(Memory, (yield Call("POST", path_to("memories", memory_id, "signals"), body)))


def signals(memory_id: Id) -> Listing[Signal]:
    """Oldest first."""
    return Listing(Page[Signal], path_to("memories", memory_id, "signals"))


def usage(memory_id: Id) -> Exchange[Usage]:
    return parse(Usage, (yield Call("GET", path_to("memories", memory_id, "usage"))))


def recall(query: str, **options: Unpack[arguments.RecallOptions]) -> Exchange[list[RecalledMemory | RecalledTurn]]:
    """Best first. Turns come only if `tiers` holds `archive`."""
    response = yield Call("POST", "/recall", {"query": query, **options})
    return parse(Page[RecalledMemory | RecalledTurn], response).items


def context(query: str = "", **options: Unpack[arguments.ContextOptions]) -> Exchange[Context]:
    """A block for a prompt: the identity, the pinned rules, then what the query needs, within `max_tokens`."""
    return parse(Context, (yield Call("POST", "/context", {"query": query, **options})))


def identity(
    *, agent_id: str | None = None, user_id: str | None = None, as_of: Moment | None = None
) -> Exchange[Identity]:
    """By default that of the token's own agent."""
    whose = {"agent_id": agent_id, "user_id": user_id, "as_of": as_of}
    return parse(Identity, (yield Call("GET", "/identity", query=whose)))


def soul(*, agent_id: str | None = None, user_id: str | None = None, as_of: Moment | None = None) -> Exchange[str]:
    """The identity as Markdown, for a `SOUL.md`."""
    whose = {"agent_id": agent_id, "user_id": user_id, "as_of": as_of}
    return (yield Call("GET", "/identity/SOUL.md", query=whose)).text


def archive(turns: Iterable[NewTurn], **fields: Unpack[arguments.ConversationFields]) -> Exchange[Archived]:
    """Stores a conversation as it was said, for recall to search. `infer` also draws memories from it."""
    return parse(Archived, (yield Call("POST", "/conversations", {"turns": list(turns), **fields})))


def conversation(conversation_id: Id) -> Exchange[Conversation]:
    return parse(Conversation, (yield Call("GET", path_to("conversations", conversation_id))))


def conversations(*, user_id: str | None = None) -> Listing[Conversation]:
    """Newest first."""
    return Listing(Page[Conversation], "/conversations", {"user_id": user_id})


def turns(conversation_id: Id) -> Listing[Turn]:
    return Listing(Page[Turn], path_to("conversations", conversation_id, "turns"))


def delete_conversation(conversation_id: Id, *, erase: bool = False) -> Exchange[None]:
    """The memories that cite it stay. `erase`, for admins, skips the trash."""
    yield Call("DELETE", path_to("conversations", conversation_id), query={"erase": erase})


def request_drafts(conversation_id: Id) -> Exchange[None]:
    """Has the hub draw memories from it, as `infer` does. They arrive later."""
    yield Call("POST", path_to("conversations", conversation_id, "drafts"))


def proposal(proposal_id: Id) -> Exchange[Proposal]:
    return parse(Proposal, (yield Call("GET", path_to("proposals", proposal_id))))


def proposals(*, status: ProposalStatus = "open", kind: ProposalKind | None = None) -> Listing[Proposal]:
    """Open ones by risk and use, others newest first."""
    return Listing(Page[Proposal], "/proposals", {"status": status, "kind": kind})


def propose(kind: Literal["conflict", "merge"], memory_ids: Iterable[Id], reason: str) -> Exchange[Proposal]:
    """Asks a reviewer to decide. Gives the open proposal, if one already does."""
    body = {"kind": kind, "memory_ids": list(memory_ids), "reason": reason}
    return parse(Proposal, (yield Call("POST", "/proposals", body)))


def decide(proposal_id: Id, action: str, **choice: Unpack[arguments.Choice]) -> Exchange[Proposal]:
    """For reviewers. Takes one of the proposal's `actions`, and raises `Conflict` if it is decided or out of date."""
    response = yield Call("POST", path_to("proposals", proposal_id, "decision"), {"action": action, **choice})
    return parse(Proposal, response)


def undo(proposal_id: Id) -> Exchange[Proposal]:
    """Takes a decision back, and reopens its proposal."""
    return parse(Proposal, (yield Call("POST", path_to("proposals", proposal_id, "undo"))))


def _written(memory: Memory, *, held: bool) -> Written:
    return Written.model_validate({**dict(memory), "held": held})


def _stored(memory: Memory) -> Written:
    return _written(memory, held=memory.status == "pending")


def _batches(memories: Iterable[NewMemory]) -> Iterator[list[NewMemory]]:
    batch: list[NewMemory] = []
    room = BATCH_BYTES
    for memory in memories:
        size = len(encode(memory))
        if batch and (len(batch) == limits.BATCH_ITEMS or size > room):
            yield batch
            batch, room = [], BATCH_BYTES
        batch.append(memory)
        room -= size
    if batch:
        yield batch
