from django.urls import path

from annotator.jobs import views

urlpatterns = [
    path("jobs/<int:job_id>/", views.job_page, name="job"),
    path("jobs/<int:job_id>/progress/", views.get_job_progress, name="job-progress"),
    path("jobs/<int:job_id>/result/", views.download_job_result, name="job-result"),
    path("jobs/<int:job_id>/retry/", views.retry_failed_job, name="job-retry"),
]
