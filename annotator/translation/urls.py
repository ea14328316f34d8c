from django.urls import include, path

from annotator.translation.views import judging, repairs, results, suites, systems

project_patterns = [
    path("", systems.overview_page, name="mt"),
    path("align/", systems.align_references, name="mt-align"),
    path("systems/new/", systems.upload_page, name="mt-upload"),
    path("suites/new/", suites.new_suite_page, name="mt-new-suite"),
]
suite_patterns = [
    path("", suites.review_page, name="mt-suite"),
    path("items/<int:item_id>/", suites.change_item, name="mt-item"),
    path("draw/", suites.resample_suite, name="mt-draw"),
    path("freeze/", suites.freeze_suite, name="mt-freeze"),
    path("file/", suites.download_suite, name="mt-suite-file"),
    path("delete/", suites.delete_suite, name="mt-delete-suite"),
    path("comparison/", results.comparison_page, name="mt-comparison"),
    path("sentences/", results.sentences_page, name="mt-sentences"),
    path("selection/", results.selection_page, name="mt-selection"),
    path("answers/", results.answers_page, name="mt-answers"),
    path("open/<slug:task>/", results.open_task, name="mt-open"),
    path("queue/<slug:task>/", judging.queue_page, name="mt-queue"),
    path("queue/<slug:task>/<slug:key>/", judging.queue_page, name="mt-case"),
]
urlpatterns = [
    path("projects/<int:project_id>/mt/", include(project_patterns)),
    path("mt/suites/<int:suite_id>/", include(suite_patterns)),
    path("mt/sources/<int:document_id>/", systems.download_source, name="mt-source"),
    path("mt/systems/<int:system_id>/", systems.system_page, name="mt-system"),
    path("mt/systems/<int:system_id>/repair/", repairs.start_page, name="mt-repair"),
    path("mt/systems/<int:system_id>/repair/<int:job_id>/", repairs.review_page, name="mt-repair-review"),
    path("mt/systems/<int:system_id>/delete/", systems.delete_system_view, name="mt-delete-system"),
]
