from django.urls import path

from annotator.assist import views

urlpatterns = [
    path("annotations/<int:annotation_id>/suggestions/", views.get_suggestions, name="suggestions")
]
