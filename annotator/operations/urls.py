from django.urls import path

from annotator.operations import views

urlpatterns = [path("health/", views.check_health, name="health")]
