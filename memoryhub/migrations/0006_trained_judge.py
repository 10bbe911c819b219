from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def judge_again(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Puts every active memory in line for the new judge, which withdraws the cards that it does not agree with."""
    entries = apps.get_model("memoryhub", "SearchEntry").objects.using(schema_editor.connection.alias)
    entries.filter(searchable=True, demoted=False).exclude(tier="archive").update(awaits_rejudging=True)


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0005_large_stores"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="judgement",
            name="confidence",
        ),
        migrations.RemoveField(
            model_name="judgement",
            name="differences",
        ),
        migrations.RemoveField(
            model_name="judgement",
            name="relation",
        ),
        migrations.AddField(
            model_name="judgement",
            name="scores",
            field=models.JSONField(
                blank=True, default=list, help_text="For each relation. Empty if it gave no answer."
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="odds",
            field=models.FloatField(
                blank=True, help_text="The judge's, before the team's decisions were weighed.", null=True
            ),
        ),
        migrations.AddField(
            model_name="proposalitem",
            name="lost_to",
            field=models.UUIDField(blank=True, help_text="The winner, which its words go on finding.", null=True),
        ),
        migrations.AddField(
            model_name="proposalitem",
            name="scores",
            field=models.JSONField(
                blank=True, default=dict, help_text="What the judge said of it and each of these ids."
            ),
        ),
        migrations.AddField(
            model_name="proposalitem",
            name="span",
            field=models.JSONField(blank=True, default=list, help_text="Where in the version's text the clause lies."),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="awaits_rejudging",
            field=models.BooleanField(default=False, help_text="The judge turns to it when nothing new waits."),
        ),
        migrations.AlterField(
            model_name="judgement",
            name="key",
            field=models.CharField(
                db_index=True, help_text="Of the workspace, the judge and the two texts.", max_length=32
            ),
        ),
        migrations.AlterField(
            model_name="judgement",
            name="rule",
            field=models.CharField(blank=True, help_text="Which judge it was.", max_length=40),
        ),
        migrations.AlterField(
            model_name="proposalitem",
            name="peers",
            field=models.JSONField(blank=True, default=list, help_text="Ids that it repeats, or surely contradicts."),
        ),
        migrations.AddIndex(
            model_name="judgement",
            index=models.Index(condition=models.Q(("rule", "chat")), fields=["created_at"], name="judgement_by_chat"),
        ),
        migrations.AddIndex(
            model_name="proposalitem",
            index=models.Index(
                condition=models.Q(("lost_to__isnull", False)), fields=["lost_to"], name="item_by_winner"
            ),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(
                condition=models.Q(("awaits_rejudging", True)), fields=["workspace", "id"], name="entry_to_rejudge"
            ),
        ),
        migrations.RunPython(judge_again, migrations.RunPython.noop),
    ]
