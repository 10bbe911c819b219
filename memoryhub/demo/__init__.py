"""A fictional workspace to look around in. It is written through the real actions, and scanned by the real workers."""

from django.db import transaction

from memoryhub.accounts import tokens
from memoryhub.accounts.workspaces import ensure_workspace, workspace_like
from memoryhub.core.access import COMMAND_LINE, operator_of
from memoryhub.demo import story
from memoryhub.demo.telling import Telling
from memoryhub.housekeeping import keep_house


def fill_demo() -> str:
    """Tells the story unless it has been told, and returns a new token for its agent."""
    with transaction.atomic():
        # Telling moves every date in a workspace back, so it is only ever done in a new one.
        told = workspace_like(story.WORKSPACE)
        is_new, workspace = told is None, told or ensure_workspace(story.WORKSPACE, author=COMMAND_LINE)
        if is_new:
            Telling(workspace).tell()
    if is_new:
        keep_house(workspace, grace=False)
    return tokens.create_agent_token(story.ASSISTANT, actor=operator_of(workspace))
