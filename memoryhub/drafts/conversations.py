from pydantic import Field

from memoryhub import limits
from memoryhub.drafts.base import Draft
from memoryhub.drafts.secrets import Transcript
from memoryhub.drafts.values import Label, Moment, Reference, TurnText


class TurnDraft(Draft):
    text: TurnText
    speaker: Label
    at: Moment | None = None
    ref: Reference = ""


class ConversationDraft(Transcript):
    user_id: Label = ""
    agent_id: Label = ""
    run_id: Label = ""
    ref: Reference = ""
    title: Reference = ""
    turns: list[TurnDraft] = Field(min_length=1, max_length=limits.CONVERSATION_TURNS, fail_fast=True)
