"""Removes content for good. Who did what, and when, remains."""

from memoryhub.actions.erasing.erase import erase_conversation, erase_memory, erase_user
from memoryhub.actions.erasing.replay import replay_erasures
from memoryhub.actions.erasing.trash import empty_trash

__all__ = ["empty_trash", "erase_conversation", "erase_memory", "erase_user", "replay_erasures"]
