"""What a line of the access table is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field

NO_ONE = frozenset()
OWNER = frozenset({"owner"})
ADMINS = OWNER | {"admin"}
REVIEWERS = ADMINS | {"reviewer"}
MEMBERS = REVIEWERS | {"viewer"}
WRITERS = REVIEWERS | {"agent", "pinned agent"}
READERS = MEMBERS | WRITERS
SIGNED_IN = MEMBERS | {"outsider"}
EVERYONE = READERS | {"outsider", "revoked token", "nobody"}


@dataclass(frozen=True)
class Row:
    allowed: frozenset
    request: str
    """A method and a path. Here and in the body, `{name}` stands for that id in the world."""
    body: dict = field(default_factory=dict)
    given: Callable | None = None
    """Sets the scene for one caller, and may return more of the body."""
    writes: bool | None = None
    """Whether an allowed call changes something. By default all but a GET do."""
    refusal: int | None = None
    """The status for whoever is refused, if it is not the usual one."""
    strangers: int | None = None
    """The status for a stranger who names our ids, if it is not a refusal."""

    @property
    def method(self):
        return self.request.partition(" ")[0]

    @property
    def path(self):
        return self.request.partition(" ")[2]

    @property
    def door(self):
        if self.method in ("TOOL", "RESOURCE", "MCP"):
            return "mcp"
        return "token" if self.path.startswith(("/api/v1/", "/compat/mem0/")) else "page"

    @property
    def should_write(self):
        return self.method not in ("GET", "RESOURCE", "MCP") if self.writes is None else self.writes


def filled(value, ids):
    if isinstance(value, dict):
        return {filled(key, ids): filled(one, ids) for key, one in value.items()}
    if isinstance(value, list):
        return [filled(one, ids) for one in value]
    return value.format_map(ids) if isinstance(value, str) else value
