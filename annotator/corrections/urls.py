from django.urls import path

from annotator.corrections.views import endpoints, pages

urlpatterns = [
    path("documents/<int:document_id>/correct/", pages.correction_page, name="correct-text"),
    path(
        "annotations/<int:annotation_id>/caught-up/",
        endpoints.rebase_editor_states,
        name="annotation-caught-up",
    ),
]
