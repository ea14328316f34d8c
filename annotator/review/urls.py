from django.urls import path

from annotator.review.views import cases, dashboard, gold, practice

urlpatterns = [
    path("agreement/", dashboard.show_dashboard, name="site-agreement"),
    path("agreement/cases/", cases.list_cases, name="site-agreement-cases"),
    path("projects/<int:project_id>/agreement/", dashboard.show_dashboard, name="agreement"),
    path("projects/<int:project_id>/agreement/cases/", cases.list_cases, name="agreement-cases"),
    path("documents/<int:document_id>/adjudicate/", gold.adjudicate_document, name="adjudicate"),
    path("texts/<int:text_id>/training/", gold.set_training, name="training"),
    path("annotations/<int:annotation_id>/finish/", gold.finish_annotation, name="annotation-finish"),
    path("annotations/<int:annotation_id>/disputes/", gold.get_disputes, name="disputes"),
    path("annotations/<int:annotation_id>/proposal/", gold.get_proposal, name="proposal"),
    path("annotations/<int:annotation_id>/practice/", practice.get_practice_result, name="practice"),
]
