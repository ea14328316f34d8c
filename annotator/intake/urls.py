from django.urls import path

from annotator.intake.views import premarking, upload

urlpatterns = [
    path("projects/<int:project_id>/add-text/", upload.add_text, name="add-text"),
    path("texts/<int:text_id>/add-translation/", upload.add_translation, name="add-translation"),
    path("drafts/<int:draft_id>/", upload.preview_draft, name="preview-text"),
    path("documents/<int:document_id>/premark/", premarking.manage_premarking, name="premark"),
]
