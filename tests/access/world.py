"""One installation with a real row for every id that a route can take."""

from datetime import UTC, datetime
from unittest.mock import patch
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from memoryhub.accounts import credentials, invitations, tokens
from memoryhub.accounts.workspaces import issue_setup_secret
from memoryhub.backups.file import BackupWriter
from memoryhub.backups.file_format import Manifest
from memoryhub.backups.writing import new_backup
from memoryhub.core import access
from memoryhub.erasure.reach import reach_of_memory, reach_of_user
from memoryhub.files.importing import requests
from memoryhub.files.importing.options import ImportOptions
from memoryhub.models import Backup, Changeset, Membership, Notice, Restore, Token, User
from memoryhub.notifications.webhooks import add_webhook
from memoryhub.restoring.preview import Part, Preview
from memoryhub.schemas.administration import RewindTarget
from memoryhub.vocabulary import Role
from memoryhub.withdrawals.rewinding import plan_rewind, rewind
from tests.access.visitors import Visitor
from tests.cast import PASSWORD, Team
from tests.files.importing.engine import work

MARK, ANN = "zanzibar", "ann-quill"
ANNS = {"user_id": ANN, "agent_id": "scribe"}
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


class World:
    """What Ann tells the scribe in the workspace Harbour holds `MARK`."""

    def __init__(self, loopback):
        setup_secret = issue_setup_secret()
        self.team, self.outsiders = Team("Harbour"), Team("Elsewhere")
        self.team.add_member("spare", Role.VIEWER)
        self.owner = User.objects.create_superuser("owner")
        User.objects.update(password=make_password(PASSWORD))
        self.owner.refresh_from_db()
        self.visitors = self._visitors()
        self.anns_ids = self._anns_rows()
        self.our_ids = self.anns_ids | self._workspace_rows(loopback)
        self.ids = {**self.our_ids, **self._secrets(), **self._backups(), **self._previews()}
        self.ids |= {"slug": "harbour", "user": ANN, "loopback": loopback, "setup_secret": setup_secret}

    def lay_out_files(self):
        """Each test has a new data folder."""
        settings.BACKUP_DIR.mkdir(exist_ok=True)
        with self._backup.path.open("wb") as file:
            manifest = Manifest(written_by=MARK, snapshot_at=self._backup.snapshot_at, migrations=(), sections=())
            BackupWriter(file).seal(manifest)

    def _visitors(self):
        team = self.team
        revoked = team.add_member("harbour-admin", Role.ADMIN)
        tokens.revoke_token(Token.objects.get(pk=revoked.actor.token_id), actor=team.admin.actor)
        people = {"outsider": self.outsiders.admin, "viewer": team.viewer, "reviewer": team.reviewer}
        agents = {
            "revoked token": revoked,
            "agent": team.agent,
            "pinned agent": team.add_agent("scribe", pinned_user_id=ANN, pinned_agent_id="scribe"),
            "another user's agent": team.add_agent("scribe", pinned_user_id="bo"),
            "another agent": team.add_agent("courier", pinned_agent_id="courier"),
        }
        return {
            "nobody": Visitor(),
            "owner": Visitor(user=self.owner),
            **{name: Visitor(token=caller.token) for name, caller in agents.items()},
            **{
                name: Visitor(token=caller.token, user=User.objects.get(username=caller.actor.name))
                for name, caller in (people | {"admin": team.admin}).items()
            },
        }

    def _anns_rows(self):
        agent, reviewer = self.team.agent, self.team.reviewer
        turns = [{"speaker": "Ann", "text": f"My parrot is from {MARK}"}]
        conversation = agent.ok("POST", "/conversations", {"turns": turns, "title": MARK, **ANNS})
        memory = agent.remember(f"The parrot hatched in {MARK}", conversation_id=conversation["id"], **ANNS)
        agent.edit(memory, text=f"The parrot was hatched in {MARK}")
        fellow = agent.remember(f"Her brother sails to {MARK}", tags=[MARK], **ANNS)
        disabled = agent.remember(f"She collects stamps of {MARK}", **ANNS)
        reviewer.edit(disabled, status="disabled")
        agent.ok("PUT", "/memories/pieces", {"address": "/notes/birds.md", "pieces": [{"text": MARK * 2}], **ANNS})
        for day in ("Tuesday", "Thursday"):
            agent.remember(f"The {MARK} parrot show is on {day}", **ANNS)
        (proposal,) = (card for card in self.team.scan() if card["kind"] == "conflict")
        reviewer.ok("POST", f"/proposals/{proposal['id']}/comments", {"text": MARK})
        agent.remember(f"I speak to her of {MARK}", tier="identity", **ANNS)
        (decided,) = reviewer.proposals(kind="admit")
        batch = reviewer.ok("POST", "/batches", {"action": "reject", "proposal_ids": [decided["id"]]})
        rows = {"conversation": conversation, "memory": memory, "fellow": fellow, "disabled": disabled}
        rows |= {"proposal": proposal, "decided": decided, "batch": batch}
        change = Changeset.objects.get(versions__memory=disabled["id"])
        return {"change": str(change.id)} | {name: row["id"] for name, row in rows.items()}

    def _workspace_rows(self, loopback):
        team, workspace, admin = self.team, self.team.workspace, self.team.admin
        line, next_line = (
            team.reviewer.store(text, tier="identity", agent_id="scribe") for text in ("I am brief", "I cite sources")
        )
        team.agent.remember("Cy has left for good", user_id="cy")
        erasure = admin.ok("POST", "/erasures", {"user_id": "cy"})
        team.add_agent("stray").remember("The gate is never locked")
        withdrawal = admin.ok("POST", "/withdrawals", {"agent": "stray", "digest": self._withdrawal_plan("stray")})
        team.add_agent("wayward").remember("The tide table is wrong")
        target = RewindTarget(to=LONG_AGO, agent="wayward")
        rollback = rewind(target, previewed=plan_rewind(admin.actor, target).digest, actor=admin.actor)
        self._invitation_secret = invitations.invite(Role.VIEWER, actor=admin.actor)
        self._webhook = add_webhook(workspace, name=MARK, url=f"{loopback}/hook", language="en", owner=self.owner)
        with patch("memoryhub.files.importing.running.safeguard"):
            imported = work(requests.confirm_import(self._upload("moorings").id, actor=admin.actor))
        details = {"since": "2020-01-01", "share": 0.5}
        rows = {
            "line": line,
            "rollback": rollback,
            "next_line": next_line,
            "imported": imported,
            "previewed": self._upload("tides"),
            "webhook": self._webhook,
            "invitation": workspace.invitations.get(),
            "member": Membership.objects.get(user__username="spare"),
            "notice": workspace.notices.create(kind=Notice.Kind.DRIFT, subject="scribe", details=details),
        }
        ids = {name: str(row.id) for name, row in rows.items()}
        return ids | {"erasure": erasure["id"], "withdrawal": withdrawal["id"], "token": str(team.agent.actor.token_id)}

    def _withdrawal_plan(self, agent):
        return self.team.admin.ok("POST", "/withdrawals/preview", {"agent": agent})["digest"]

    def _upload(self, topic):
        file = SimpleUploadedFile(f"{topic}.md", f"- The office keeps a list of {topic}\n".encode())
        return work(requests.upload_files([(file.name, file)], ImportOptions(), actor=self.team.admin.actor))

    def _secrets(self):
        return {
            "invitation_secret": self._invitation_secret,
            "reset_key": credentials.reset_key_for(User.objects.get(username="spare")),
            "secret_made_at": self._webhook.secret_made_at.isoformat(),
            "unused_id": uuid4(),
        }

    def _backups(self):
        """A snapshot sees only what is committed, so this is an entry in the catalogue with a stand-in for a file."""
        now, author = timezone.now(), access.author_of(self.owner)
        self._backup = new_backup(author=author, trigger=Backup.Trigger.MANUAL)
        self._backup.state, self._backup.check_error = Backup.State.VERIFIED, "It is damaged."
        self._backup.snapshot_at = self._backup.verified_at = now
        self._backup.save()
        preview = Preview(
            part=Part(), snapshot_at=now, workspaces=[], newer_changes=0, changes_seen=0, ledger_missing=False
        )
        restore = Restore.objects.create(
            file_name=self._backup.file_name,
            state=Restore.State.PREVIEWED,
            preview=preview.model_dump(mode="json"),
            **author.stamp(),
        )
        return {"backup": self._backup.id, "restore": restore.id}

    def _previews(self):
        admin = self.team.admin.actor
        return {
            "memory_reach": reach_of_memory(admin, self.anns_ids["memory"]).digest,
            "user_reach": reach_of_user(admin, ANN).digest,
            "withdrawal_plan": self._withdrawal_plan("scribe"),
            "plan": plan_rewind(admin, RewindTarget(to=LONG_AGO)).digest,
            "agent_plan": plan_rewind(admin, RewindTarget(to=LONG_AGO, agent="scribe")).digest,
        }
