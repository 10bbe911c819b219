from memoryhub.access import Actor
from memoryhub.models import Notice


def open_notices(actor: Actor, *, limit: int) -> list[Notice]:
    """The newest of those that nobody has dismissed."""
    return list(actor.workspace.notices.filter(dismissed_at=None).order_by("-id")[:limit])
