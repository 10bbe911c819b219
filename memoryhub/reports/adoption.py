"""What a workspace has used so far, so that pages leave out the rest. Each question is one seek in an index."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, QuerySet

from memoryhub.core.access import working_tokens
from memoryhub.models import Workspace
from memoryhub.vocabulary import Kind, Status, Tier


@dataclass(frozen=True, kw_only=True)
class Concepts:
    arcs: bool
    lessons: bool
    questions: bool
    identities: bool
    users: bool
    agent_labels: bool


@dataclass(frozen=True, kw_only=True)
class FirstSteps:
    has_token: bool
    has_memory: bool
    has_proposal: bool

    @property
    def mark(self) -> str:
        return f"{self.has_token:d}{self.has_memory:d}"


def concepts_of(workspace: Workspace) -> Concepts:
    memories = workspace.memories
    # Some indexes have the status ahead of the field that is asked about.
    in_any_status = memories.filter(status__in=list(Status))
    found = _which_exist(
        workspace,
        arcs=memories.filter(arc__gt=""),
        lessons=in_any_status.filter(kind=Kind.LESSON),
        questions=in_any_status.filter(kind=Kind.QUESTION),
        identities=memories.filter(tier=Tier.IDENTITY),
        users=memories.filter(user_id__gt=""),
        agent_labels=in_any_status.filter(agent_id__gt=""),
    )
    return Concepts(**found)


def first_steps_of(workspace: Workspace) -> FirstSteps:
    found = _which_exist(
        workspace,
        has_token=working_tokens(workspace),
        has_memory=workspace.memories.filter(erased_at=None),
        has_proposal=workspace.proposals.all(),
    )
    return FirstSteps(**found)


def _which_exist(workspace: Workspace, **selections: QuerySet[Any]) -> dict[str, bool]:
    answers = Workspace.objects.filter(pk=workspace.pk).values_list(*map(Exists, selections.values())).get()
    return dict(zip(selections, answers, strict=True))
