from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0012_drawing_from_chats"),
    ]

    operations = [
        migrations.AddField(
            model_name="changeset",
            name="rewound_agent",
            field=models.CharField(blank=True, help_text="Set if it took one agent alone.", max_length=200),
        ),
        migrations.AddField(
            model_name="changeset",
            name="rewound_to",
            field=models.DateTimeField(blank=True, help_text="The moment that a rollback went back to.", null=True),
        ),
        migrations.AddIndex(
            model_name="changeset",
            index=models.Index(
                condition=models.Q(("event", "memory.rewound")), fields=["workspace", "id"], name="changeset_rewinds"
            ),
        ),
    ]
