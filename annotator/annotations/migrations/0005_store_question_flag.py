"""Replaces the generated column `is_question` with an ordinary one, which the next migration fills."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotations", "0004_rewrite_records")]

    operations = [
        migrations.RemoveIndex(model_name="storedmarkable", name="questions"),
        migrations.RemoveField(model_name="storedmarkable", name="is_question"),
        migrations.AddField(
            model_name="storedmarkable",
            name="is_question",
            field=models.BooleanField(default=False, db_default=False),
        ),
        migrations.AddIndex(
            model_name="storedmarkable",
            index=models.Index(condition=models.Q(is_question=True), fields=["annotation"], name="questions"),
        ),
    ]
