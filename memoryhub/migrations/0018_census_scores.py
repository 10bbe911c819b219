from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0017_no_vector_tables"),
    ]

    operations = [
        migrations.AddField(
            model_name="census",
            name="scores",
            field=models.BinaryField(help_text="As `reports.score_table.ScoreTable`, for a large store.", null=True),
        ),
    ]
