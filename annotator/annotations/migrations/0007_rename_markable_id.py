from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0006_derive_question_flag"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="storedmarkable",
            name="one_markable_of_an_id",
        ),
        migrations.RenameField(
            model_name="storedmarkable",
            old_name="name",
            new_name="markable_id",
        ),
        migrations.AddConstraint(
            model_name="storedmarkable",
            constraint=models.UniqueConstraint(
                fields=("annotation", "level", "markable_id"), name="one_markable_of_an_id"
            ),
        ),
    ]
