from django.urls import path

from annotator.exchange import views

urlpatterns = [
    path("projects/<int:project_id>/import/", views.import_page, name="import"),
    path("projects/<int:project_id>/export/", views.export_page, name="export"),
    path("texts/<int:text_id>/join/", views.join_page, name="join-texts"),
]
