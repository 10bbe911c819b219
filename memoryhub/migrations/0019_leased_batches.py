from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0018_census_scores"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="first_entry",
            field=models.BigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="last_entry",
            field=models.BigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="embedding_failed",
            field=models.BooleanField(default=False, help_text="The judge does not wait for its vector."),
        ),
    ]
