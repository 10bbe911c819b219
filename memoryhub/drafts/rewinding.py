from pydantic import Field

from memoryhub.drafts.base import Draft
from memoryhub.drafts.values import Label, Moment


class RewindTarget(Draft):
    to: Moment
    agent: Label = Field(default="", description="Only what this agent wrote or owns; by default everything.")
