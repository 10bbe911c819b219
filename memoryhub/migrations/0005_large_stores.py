from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0004_imports_and_clients"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(fields=["workspace", "id"], name="embedding_by_workspace"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "id"], name="memory_by_workspace"),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(fields=["workspace", "id"], name="proposal_by_workspace"),
        ),
    ]
