from collections.abc import Sequence

from memoryhub.models import Memory, WithdrawnClaim, Workspace


def repeating_withdrawn(workspace: Workspace, memories: Sequence[Memory]) -> list[Memory]:
    """Those that say what was withdrawn, under whatever agent, run or kind. Another user's words do not count."""
    claims = [memory.claim() for memory in memories]
    # Filtering on the workspace in Python keeps the database on the claim's index.
    found = WithdrawnClaim.objects.filter(claim__in=claims, changeset__undone_at=None)
    withdrawn = set(found.values_list("claim", "memory__workspace", "memory__user_id"))
    return [
        memory
        for memory, claim in zip(memories, claims, strict=True)
        if withdrawn & {(claim, workspace.pk, ""), (claim, workspace.pk, memory.user_id)}
    ]
