from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from memoryhub.accounts import tokens
from memoryhub.accounts.workspaces import ensure_workspace
from memoryhub.core.access import COMMAND_LINE, operator_of
from memoryhub.errors import Invalid, NotFound
from memoryhub.management.base import HubCommand
from memoryhub.models import Token
from memoryhub.vocabulary import Role


class Command(HubCommand):
    help = "Create or revoke an API token."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        create = verbs.add_parser("create", help="Print a new token, making its workspace and holder if need be.")
        create.add_argument("--workspace", required=True)
        holder = create.add_mutually_exclusive_group(required=True)
        holder.add_argument("--agent", metavar="NAME")
        holder.add_argument("--member", metavar="NAME")
        create.add_argument("--role", choices=[role.value for role in Role], help="the member's role")
        create.add_argument("--pin-user", default="", metavar="USER_ID", help="confine an agent to one user_id")
        create.add_argument("--pin-agent", default="", metavar="AGENT_ID", help="confine an agent to one agent_id")
        create.add_argument("--read-only", action="store_true", help="it can recall and list, and change nothing")
        revoke = verbs.add_parser("revoke", help="Make a token useless at once.")
        revoke.add_argument("token", help="the token, or its first 12 characters")

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        if verb == "create":
            self.stdout.write(_create(**options))
        else:
            _revoke(options["token"])


@transaction.atomic
def _create(
    workspace: str,
    agent: str | None,
    member: str,
    role: str | None,
    pin_user: str,
    pin_agent: str,
    read_only: bool,
    **_others: Any,
) -> str:
    actor = operator_of(ensure_workspace(workspace, author=COMMAND_LINE))
    if agent is not None:
        if role:
            raise Invalid("--role goes with --member; agents have no role.")
        return tokens.create_agent_token(
            agent, actor=actor, pinned_user_id=pin_user, pinned_agent_id=pin_agent, read_only=read_only
        )
    if not role or pin_user or pin_agent:
        raise Invalid("--member needs --role (viewer, reviewer or admin), and takes no pins.")
    return tokens.create_member_token(member, Role(role), actor=actor, read_only=read_only)


def _revoke(secret: str) -> None:
    prefix = secret[: Token.PREFIX_LENGTH]
    token = Token.objects.filter(prefix=prefix).first() if prefix.isprintable() else None
    if token is None:
        raise NotFound("No such token.")
    tokens.revoke_token(token, actor=operator_of(token.workspace))
