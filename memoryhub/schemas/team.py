"""What a backup says of the people, the agents and the backup plan. None of it lets anyone in."""

from datetime import time
from typing import Annotated

from pydantic import BaseModel, Field

from memoryhub import limits

Name = Annotated[str, Field(min_length=1, max_length=limits.NAME)]


class Profile(BaseModel, frozen=True):
    username: str
    email: str = ""
    language: str = ""
    time_zone: str = ""
    uses_shortcuts: bool = True
    wants_digest: bool = True


class PlanChoices(BaseModel, frozen=True):
    every_hours: int
    at: time
    weekday: int
    time_zone: str
    keep_days: int
    keep_weeks: int
    keep_months: int
    copy_folder: str = ""
    encryption: str | None = None


class Team(BaseModel, frozen=True):
    """Who is a member, and in which role, is in the audit log."""

    profiles: tuple[Profile, ...] = ()
    agents: dict[str, tuple[Name, ...]] = Field(default_factory=dict)
    """By workspace."""
    plan: PlanChoices | None = None
