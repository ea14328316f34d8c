from django.urls import path

from annotator.annotations.views import editor, endpoints

urlpatterns = [
    path("documents/<int:document_id>/", editor.show_document_editor, name="document"),
    path("annotations/<int:annotation_id>/", editor.show_annotation_editor, name="annotation"),
    path("annotations/<int:annotation_id>/content/", endpoints.serve_content, name="annotation-content"),
    path("annotations/<int:annotation_id>/changes/", endpoints.serve_changes, name="annotation-changes"),
    path("annotations/<int:annotation_id>/edits/", endpoints.receive_edit, name="annotation-edits"),
    path("annotations/<int:annotation_id>/history/", endpoints.serve_history, name="annotation-history"),
    path(
        "annotations/<int:annotation_id>/steps-back/",
        endpoints.serve_revert_steps,
        name="annotation-steps-back",
    ),
    path(
        "annotations/<int:annotation_id>/translation/",
        endpoints.serve_translation,
        name="annotation-translation",
    ),
]
