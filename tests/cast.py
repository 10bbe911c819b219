"""A fixed cast, and short ways to put them to work through the public interfaces."""

import json

from django.test import Client

from memoryhub import access
from memoryhub.actions import accounts, tokens
from memoryhub.actions.comparing import compare_next
from memoryhub.actions.embedding import embed_next
from memoryhub.actions.housekeeping import keep_house
from memoryhub.actions.judging import judge_next
from memoryhub.actions.policy import set_policy
from memoryhub.actions.recalling import flush_recalls
from memoryhub.actions.remembering import remember
from memoryhub.drafts import MemoryDraft
from memoryhub.models import User
from memoryhub.policy import Policy
from memoryhub.vocabulary import Role

PASSWORD = "a long fictional password"


class Caller:
    """One token: an HTTP client for the API, and an actor for the actions."""

    def __init__(self, token):
        self.token = token
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    @property
    def actor(self):
        return access.actor_for_token(self.token)

    def send(self, method, path, body=None, **query):
        data = "" if body is None else json.dumps(body)
        return self.client.generic(method, f"/api/v1{path}", data, "application/json", query_params=query)

    def ok(self, method, path, body=None, **query):
        response = self.send(method, path, body, **query)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def store(self, text, **fields):
        """Returns the model, where `remember` returns the API's answer."""
        return remember(MemoryDraft(text=text, **fields), actor=self.actor).memory

    def remember(self, text, **fields):
        return self.ok("POST", "/memories", {"text": text, **fields})

    def read(self, memory):
        return self.ok("GET", f"/memories/{memory['id']}")

    def edit(self, memory, **changes):
        return self.send("PATCH", f"/memories/{memory['id']}", {"version": self.read(memory)["version"], **changes})

    def signal(self, memory, kind, **fields):
        return self.ok("POST", f"/memories/{memory['id']}/signals", {"kind": kind, **fields})

    def recall(self, query, **fields):
        return [item["text"] for item in self.ok("POST", "/recall", {"query": query, **fields})["items"]]

    def proposals(self, **query):
        return self.ok("GET", "/proposals", **query)["items"]

    def decide(self, proposal, action, **fields):
        return self.send("POST", f"/proposals/{proposal['id']}/decision", {"action": action, **fields})

    def undo(self, proposal):
        return self.send("POST", f"/proposals/{proposal['id']}/undo")


class Team:
    """A workspace with an agent and a member in each role."""

    def __init__(self, name):
        self.workspace = accounts.ensure_workspace(name, author=access.COMMAND_LINE)
        self._operator = access.operator_of(self.workspace)
        self.agent = self.add_agent("scribe")
        self.viewer, self.reviewer, self.admin = (
            self.add_member(f"{self.workspace.slug}-{role}", role) for role in Role
        )

    def add_agent(self, name, **pins):
        return Caller(tokens.create_agent_token(name, actor=self._operator, **pins))

    def add_member(self, name, role):
        return Caller(tokens.create_member_token(name, role, actor=self._operator))

    def set_policy(self, **choices):
        set_policy(Policy(**choices), actor=self._operator)

    def scan(self, *, grace=True):
        """Does what the workers would, and returns the open proposals."""
        self.workspace.refresh_from_db()
        flush_recalls()
        while any(step(self.workspace) for step in (compare_next, embed_next, judge_next)):
            pass
        keep_house(self.workspace, grace=grace)
        return self.reviewer.proposals(limit=200)


def signed_in(who):
    """A browser for a member's `Caller`, or for a `User`."""
    client = Client()
    client.force_login(who if isinstance(who, User) else User.objects.get(username=who.actor.name))
    return client
