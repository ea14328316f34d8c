from django.urls import path

from annotator.bin import views

urlpatterns = [
    path("projects/<int:project_id>/delete/", views.delete_project, name="delete-project"),
    path("texts/<int:text_id>/delete/", views.delete_text, name="delete-text"),
    path("bin/", views.trash_page, name="bin"),
    path("bin/<int:entry_id>/restore/", views.restore_entry, name="restore"),
    path("bin/<int:entry_id>/destroy/", views.delete_permanently, name="destroy"),
]
