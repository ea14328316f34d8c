"""Hands the table of SchemeChange to the annotations app."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("schemes", "0002_count_generic_you")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable("SchemeChange", "annotations_schemechange")],
            state_operations=[migrations.DeleteModel("SchemeChange")],
        )
    ]
