from django.urls import path

from annotator.assignments.views import assignments, progress
from annotator.assignments.views import text as text_views

urlpatterns = [
    path("texts/<int:text_id>/", text_views.text_page, name="text"),
    path("", progress.home_page, name="home"),
    path("projects/<int:project_id>/", progress.project_page, name="project"),
    path("projects/<int:project_id>/questions/", progress.questions_page, name="questions"),
    path("projects/<int:project_id>/assignments/", assignments.assignments_page, name="assignments"),
    path("projects/<int:project_id>/assignments/spread/", assignments.distribute_assignments, name="spread"),
    path("assignments/<int:assignment_id>/remove/", assignments.remove_assignment, name="unassign"),
    path("annotations/<int:annotation_id>/reopen/", assignments.reopen_annotation, name="reopen"),
    path("annotations/<int:annotation_id>/set-aside/", assignments.set_annotation_aside, name="set-aside"),
]
