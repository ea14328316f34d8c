import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0001_initial"),
        ("translation", "0002_scores_and_expected_pronouns"),
    ]

    operations = [
        migrations.AddField(
            model_name="judgement",
            name="is_decision",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="suite",
            name="excluded_texts",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="suitetext",
            name="annotation",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotations.annotation",
            ),
        ),
        migrations.AddField(
            model_name="suitetext",
            name="annotation_status",
            field=models.TextField(default=""),
        ),
    ]
