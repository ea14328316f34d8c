"""Replace the import paths that jobs stored with registered task names, and update the queue's entry point."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TASK_NAMES_BY_IMPORT_PATH = {
    "annotator.alignments.services.sentence_job": "alignments.align_sentences",
    "annotator.alignments.services.word_job": "alignments.align_words",
    "annotator.analysis.across.alignment_job": "analysis.align_words",
    "annotator.analysis.scope.index_project": "analysis.index_project",
    "annotator.exchange.services.export_job": "exchange.export",
    "annotator.exchange.services.import_job": "exchange.import",
    "annotator.intake.work.import_upload": "intake.import_upload",
    "annotator.intake.work.premark_stored": "intake.premark_document",
    "annotator.review.tallies.count_projects": "review.compute_tallies",
    "annotator.schemes.jobs.change_job": "schemes.apply_change",
    "annotator.schemes.jobs.preview_job": "schemes.preview_change",
    "annotator.translation.evaluation.evaluating_job": "translation.evaluate_suite",
    "annotator.translation.postediting.services.find_changes": "translation.find_repairs",
    "annotator.translation.scores.scoring_job": "translation.score_systems",
    "annotator.translation.work.suite_file_job": "translation.import_suite",
    "annotator.translation.work.suite_job": "translation.create_suite",
    "annotator.translation.work.system_job": "translation.import_system",
}
OLD_RUNNER_PATH = "annotator.jobs.services.run_job"
NEW_RUNNER_PATH = "annotator.jobs.services.queue.run_job"


def store_task_names(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    for import_path, task_name in TASK_NAMES_BY_IMPORT_PATH.items():
        jobs.filter(task_name=import_path).update(task_name=task_name)
    queue_entries = apps.get_model("django_tasks_database", "DBTaskResult").objects
    queue_entries.filter(task_path=OLD_RUNNER_PATH).update(task_path=NEW_RUNNER_PATH)


def store_import_paths(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    for import_path, task_name in TASK_NAMES_BY_IMPORT_PATH.items():
        jobs.filter(task_name=task_name).update(task_name=import_path)
    queue_entries = apps.get_model("django_tasks_database", "DBTaskResult").objects
    queue_entries.filter(task_path=NEW_RUNNER_PATH).update(task_path=OLD_RUNNER_PATH)


class Migration(migrations.Migration):
    dependencies = [
        ("django_tasks_database", "0001_initial"),
        ("jobs", "0003_task_names"),
    ]

    operations = [
        migrations.RunPython(store_task_names, store_import_paths),
    ]
