from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0017_no_vector_tables"),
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
