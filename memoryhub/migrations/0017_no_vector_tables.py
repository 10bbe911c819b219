from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def drop_vector_tables(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """They held pgvector's copies of embeddings. No migration made them, so they are found by name."""
    for table in schema_editor.connection.introspection.table_names():
        if table.startswith("memoryhub_vectors_"):
            schema_editor.execute(f"DROP TABLE {schema_editor.quote_name(table)}")
    apps.get_model("memoryhub", "Job").objects.using(schema_editor.connection.alias).filter(kind="offload").delete()


class Migration(migrations.Migration):
    dependencies = [("memoryhub", "0016_uploaded_restores")]

    operations = [migrations.RunPython(drop_vector_tables, migrations.RunPython.noop)]
