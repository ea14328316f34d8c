"""Hands the table of StoredCorrection to the annotations app."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("corrections", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.AlterModelTable("StoredCorrection", "annotations_storedcorrection")
            ],
            state_operations=[migrations.DeleteModel("StoredCorrection")],
        )
    ]
