import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.text
import django.db.models.lookups
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
        ("texts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.BinaryField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="texts.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Annotation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("start", "starting point"), ("person", "annotator's"), ("gold", "gold")],
                        max_length=6,
                    ),
                ),
                ("has_work", models.BooleanField(default=False)),
                ("saw_gold", models.BooleanField(default=False)),
                ("version", models.PositiveIntegerField(default=0)),
                ("base_version", models.PositiveIntegerField(default=0)),
                ("pronoun_count", models.IntegerField(default=0)),
                ("complete_count", models.IntegerField(default=0)),
                ("active_seconds", models.FloatField(default=0)),
                ("timed_pronouns", models.IntegerField(default=0)),
                ("reopened_with", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("edited_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "annotator",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="annotations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="annotations",
                        to="texts.document",
                    ),
                ),
                (
                    "scheme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="annotations",
                        to="projects.projectscheme",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="annotations",
                        to="annotations.source",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="StoredEdit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("client_id", models.CharField(max_length=64)),
                ("version", models.PositiveIntegerField()),
                ("steps", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "annotation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edits",
                        to="annotations.annotation",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="edits",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredMarkable",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("level", models.CharField(max_length=150)),
                ("name", models.CharField(max_length=150)),
                ("state", models.TextField()),
                ("initial", models.TextField(default="")),
                ("revision", models.CharField(max_length=64)),
                ("version", models.PositiveIntegerField(default=0)),
                ("has_pointer", models.BooleanField(default=False)),
                (
                    "is_question",
                    models.GeneratedField(
                        db_persist=True,
                        expression=django.db.models.lookups.GreaterThan(
                            django.db.models.expressions.CombinedExpression(
                                django.db.models.functions.text.StrIndex(
                                    "state", models.Value('"unsure":true')
                                ),
                                "+",
                                django.db.models.functions.text.StrIndex(
                                    django.db.models.functions.text.Lower("state"),
                                    models.Value(':"not sure. help!"'),
                                ),
                            ),
                            0,
                        ),
                        output_field=models.BooleanField(),
                    ),
                ),
                (
                    "annotation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="markables",
                        to="annotations.annotation",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.UniqueConstraint(
                fields=("document", "annotator"), name="one_annotation_a_person"
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("annotator", None)),
                fields=("document", "kind"),
                name="one_start_and_one_gold",
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("annotator__isnull", False), ("kind", "person")),
                    models.Q(("annotator", None), ("kind__in", ["start", "gold"])),
                    _connector="OR",
                ),
                name="only_a_person_has_an_annotator",
            ),
        ),
        migrations.AddConstraint(
            model_name="storededit",
            constraint=models.UniqueConstraint(
                fields=("annotation", "client_id"), name="an_edit_applies_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="storededit",
            constraint=models.UniqueConstraint(fields=("annotation", "version"), name="one_edit_a_version"),
        ),
        migrations.AddIndex(
            model_name="storedmarkable",
            index=models.Index(
                condition=models.Q(("version__gt", 0)),
                fields=["annotation", "version"],
                name="edited_markables",
            ),
        ),
        migrations.AddIndex(
            model_name="storedmarkable",
            index=models.Index(
                condition=models.Q(("has_pointer", True)), fields=["annotation"], name="pointing_markables"
            ),
        ),
        migrations.AddIndex(
            model_name="storedmarkable",
            index=models.Index(
                condition=models.Q(("is_question", True)), fields=["annotation"], name="questions"
            ),
        ),
        migrations.AddConstraint(
            model_name="storedmarkable",
            constraint=models.UniqueConstraint(
                fields=("annotation", "level", "name"), name="one_markable_of_an_id"
            ),
        ),
        migrations.AddField(
            model_name="annotation",
            name="copied_version",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="annotation",
            name="markable_count",
            field=models.IntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Coverage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("block", models.PositiveIntegerField()),
                ("counts", models.BinaryField()),
                (
                    "annotation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="coverage",
                        to="annotations.annotation",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("annotation", "block"), name="one_count_a_block")
                ],
            },
        ),
    ]
