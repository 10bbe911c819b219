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
    ]
