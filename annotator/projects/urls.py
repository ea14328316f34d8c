from django.urls import path

from annotator.projects import views

urlpatterns = [
    path("projects/", views.project_list_page, name="projects"),
    path("projects/new/", views.new_project_page, name="new-project"),
    path("projects/<int:project_id>/settings/", views.settings_page, name="project-settings"),
]
