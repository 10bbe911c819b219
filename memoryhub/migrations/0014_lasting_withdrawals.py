import re
from collections.abc import Iterator
from typing import Any

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models

from memoryhub.models.base import digest_of

NOTE_OR_LINE = re.compile(r"(.+\.(?:md|mdc|markdown|txt)|(?:.*/)?\.\w+rules)(?::\d+)?", re.IGNORECASE)


def key_the_claims(apps: Apps, schema_editor: object) -> None:
    claims = apps.get_model("memoryhub", "WithdrawnClaim").objects
    for user_id in set(claims.values_list("memory__user_id", flat=True)) - {""}:
        claims.filter(memory__user_id=user_id).update(user_key=digest_of(user_id))


def identify_the_sources(apps: Apps, schema_editor: object) -> None:
    for withdrawal in apps.get_model("memoryhub", "Withdrawal").objects.iterator(chunk_size=1):
        withdrawal.source = identity_of(apps, withdrawal.target, withdrawal.tasks)
        withdrawal.save(update_fields=["source"])


def identity_of(apps: Apps, target: dict[str, Any], tasks: list[dict[str, Any]]) -> dict[str, Any]:
    if "agent" in target:
        return {}
    if "token_id" in target:
        token = apps.get_model("memoryhub", "Token").objects.filter(pk=target["token_id"]).exclude(agent=None).first()
        if token is None:
            return {}
        until = token.revoked_at and token.revoked_at.isoformat()
        return {"asker": token.agent.name, "asked_from": token.created_at.isoformat(), "asked_until": until}
    if "import_id" in target:
        run = apps.get_model("memoryhub", "Import").objects.filter(pk=target["import_id"]).first()
        return {"asker": run.actor_name} if run else {}
    reference = (target.get("source_ref") or next(filter(None, references_in(apps, tasks)), "")).strip()
    note = NOTE_OR_LINE.fullmatch(reference)
    return {"document": digest_of((note[1] if note else reference).lower())} if reference else {}


def references_in(apps: Apps, tasks: list[dict[str, Any]]) -> Iterator[str]:
    """A withdrawal has dropped its document's name, but what it took back still gives it. The surest come first."""

    def values(model: str, field: str, **conditions: object) -> list[str]:
        return list(apps.get_model("memoryhub", model).objects.filter(**conditions).values_list(field, flat=True))

    for task in tasks:
        if task["verb"] == "trash":
            yield from values("Conversation", "ref", pk=task["id"])
    for task in tasks:
        if task["verb"] == "disable" and not task["origins"]:
            yield from values("Version", "source_ref", memory=task["id"], number=1, lesson={})
    for task in tasks:
        if "source_ref" in task.get("origins", ()):
            yield from values("Version", "source_ref", memory=task["id"], number=task["origins"]["source_ref"] + 1)
        elif task["verb"] == "silence":
            yield from values("Signal", "source_ref", pk=task["id"])
        elif task["verb"] == "close":
            yield from values("Proposal", "details__changes__source_ref", pk=task["id"])


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0013_rollback_targets"),
    ]

    operations = [
        migrations.AddField(
            model_name="withdrawal",
            name="source",
            field=models.JSONField(default=dict, help_text="As `withdrawals.sources.Identity`."),
        ),
        migrations.AddField(
            model_name="withdrawnclaim",
            name="user_key",
            field=models.CharField(blank=True, help_text="A digest of its user's id; empty if shared.", max_length=32),
        ),
        migrations.AddField(
            model_name="workspace",
            name="version_floor",
            field=models.PositiveIntegerField(default=0, help_text="Numbers up to it may predate a restore."),
        ),
        migrations.AlterField(
            model_name="withdrawnclaim",
            name="memory",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="withdrawn_claims",
                to="memoryhub.memory",
            ),
        ),
        migrations.AlterModelTable(
            name="withdrawal",
            table="memoryhub_sourcewithdrawal",
        ),
        migrations.RunPython(key_the_claims, migrations.RunPython.noop),
        migrations.RunPython(identify_the_sources, migrations.RunPython.noop),
    ]
