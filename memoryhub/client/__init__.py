"""The Python client. It speaks only HTTP, and loads no Django."""

from memoryhub.client.arguments import NewMemory, NewTurn
from memoryhub.client.asynchronous import AsyncClient
from memoryhub.client.blocking import Client
from memoryhub.client.errors import (
    Conflict,
    ConnectionFailed,
    Forbidden,
    HubError,
    Invalid,
    NotFound,
    RateLimited,
    ServerError,
    StatusError,
    TimedOut,
    Unauthenticated,
)
from memoryhub.client.results import (
    Context,
    Conversation,
    Forgotten,
    Identity,
    Lesson,
    Memory,
    Proposal,
    Question,
    RecalledMemory,
    RecalledTurn,
    Turn,
    Version,
    Written,
)

__all__ = [
    "AsyncClient",
    "Client",
    "Conflict",
    "ConnectionFailed",
    "Context",
    "Conversation",
    "Forbidden",
    "Forgotten",
    "HubError",
    "Identity",
    "Invalid",
    "Lesson",
    "Memory",
    "NewMemory",
    "NewTurn",
    "NotFound",
    "Proposal",
    "Question",
    "RateLimited",
    "RecalledMemory",
    "RecalledTurn",
    "ServerError",
    "StatusError",
    "TimedOut",
    "Turn",
    "Unauthenticated",
    "Version",
    "Written",
]
