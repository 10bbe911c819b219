"""The demo, with markup and template syntax at the end of every stored text."""

import json

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import models
from django.db.models.functions import Concat, Left

from memoryhub.accounts import tokens
from memoryhub.core import access
from memoryhub.demo import fill_demo, story
from memoryhub.files.importing import requests
from memoryhub.files.importing.options import ImportOptions
from memoryhub.models import Memory, User, Version
from memoryhub.notifications.webhooks import add_webhook
from memoryhub.restoring.preview import EVERYTHING
from memoryhub.restoring.runs import request_preview, run_restore_job
from memoryhub.search.entries import rebuild_index
from tests.backups.helpers import back_up
from tests.cast import Team
from tests.files.importing.engine import work

# Wherever it is not escaped, it leaves an element with the attribute `planted`, or breaks a template or a format.
MARKUP = """'" planted ></title><img planted src onerror=alert()>{%x%}%s{0}"""
# They hold no person's words.
MADE_BY_THE_SERVER = {
    *("action", "checksum", "claim", "content", "digest", "file_name", "fingerprint", "key", "kind", "language"),
    *("old_secret", "relation", "repeat_key", "rule", "secret", "space", "time_zone", "url", "workspace"),
}
# Django keeps markup out of an account's fields.
LEFT_ALONE = {"User", "Job", "CacheEntry", "SearchEntry", "AuditMention"}


def plant(webhook_url):
    """Returns the owner, who is also the workspace's admin."""
    fill_demo()
    team = Team(story.WORKSPACE)
    team.add_member("olive", "admin")
    User.objects.filter(username="olive").update(is_superuser=True)
    owner = User.objects.get(username="olive")
    _use_the_doors(team)
    add_webhook(team.workspace, name="Chat", url=f"{webhook_url}/{{0}}'\"><img>", language="en", owner=owner)
    _append_to_every_column()
    rebuild_index(team.workspace)
    backup = back_up()
    team.agent.remember(f"Newer than the backup {MARKUP}")
    run_restore_job(str(request_preview(backup.path.name, EVERYTHING, author=access.COMMAND_LINE).id))
    return owner


def _use_the_doors(team):
    """For what is worked out from a text, such as differences, reasons, excerpts and reports."""
    agent, reviewer = team.agent, team.reviewer
    tokens.create_agent_token("pinned", actor=team.admin.actor, pinned_user_id="noor", pinned_agent_id="juniper")
    turns = [{"speaker": "Bo", "text": f"The sign says {MARKUP}", "at": "2020-01-01T12:00:00Z"}]
    talk = agent.ok("POST", "/conversations", {"turns": turns})
    agent.remember(f"The sign says “{MARKUP}” on Tuesday", conversation_id=talk["id"])
    agent.remember(f"The sign says “{MARKUP}” on Thursday", source_ref="javascript:alert()")
    piece = agent.remember("A piece of a file", address="javascript:alert()", metadata={"place": MARKUP})
    reviewer.signal(piece, "matters", note="It does")
    agent.edit(piece, text=f"A piece \u200b{MARKUP}", tags=[MARKUP], metadata={MARKUP: MARKUP}, note=MARKUP)
    team.admin.ok("DELETE", f"/memories/{agent.remember('Soon erased')['id']}", erase="true")
    agent.ok("POST", "/conversations", {"turns": turns, "title": "Cited by none"})
    team.set_policy(memory_budget=5, archive_days=30)
    cards = team.scan(grace=False)
    reviewer.ok("POST", f"/proposals/{cards[0]['id']}/comments", {"text": "Ask Bo"})
    reviewer.ok("PUT", f"/proposals/{cards[0]['id']}/assignee", {"assignee": reviewer.actor.name})
    merge = next(card for card in cards if card["kind"] == "merge")
    assert reviewer.decide(merge, "approve", note="The same").status_code == 200

    lines = [
        {"text": MARKUP, MARKUP: MARKUP},
        {"text": "Bo rows", "kind": MARKUP, "date": MARKUP},
        *[{"text": ""}] * 12,
    ]
    files = {
        "notes.jsonl": "".join(f"{json.dumps(line)}\n" for line in lines),
        "notes.csv": f"text,date,<img planted>\nAnn rows,{MARKUP},x\n",
        "notes.bin": "\0\0\0",
    }
    for confirmed in (True, False):
        uploads = [(MARKUP + name, SimpleUploadedFile(name, text.encode())) for name, text in files.items()]
        run = work(requests.upload_files(uploads, ImportOptions(), actor=reviewer.actor))
        if confirmed:
            work(requests.confirm_import(run.id, actor=reviewer.actor))


def _append_to_every_column():
    for model in apps.get_app_config("memoryhub").get_models():
        for field in filter(_holds_words, model._meta.fields if model.__name__ not in LEFT_ALONE else ()):
            longer = Concat(field.name, models.Value(MARKUP), output_field=models.TextField())
            rows = model.objects.exclude(**{field.name: ""})
            rows.update(**{field.name: Left(longer, field.max_length) if field.max_length else longer})
    for row in [*Memory.objects.exclude(text=""), *Version.objects.exclude(text="")]:
        lesson = row.lesson and row.lesson | {"went_wrong": MARKUP, "cases": [MARKUP]}
        question = row.question and {"raw_value": MARKUP, "readings": [MARKUP, f"Not {MARKUP}"], "settled_by": MARKUP}
        changes = {"tags": [MARKUP], "metadata": {MARKUP: [MARKUP]}, "lesson": lesson, "question": question}
        type(row).objects.filter(pk=row.pk).update(**changes, arc=MARKUP if "Ingrid" in row.text else "")


def _holds_words(field):
    is_text = isinstance(field, models.CharField | models.TextField)
    return is_text and not (field.choices or field.primary_key or field.name in MADE_BY_THE_SERVER)
