from django.urls import include, path

handler500 = "annotator.site.outages.handle_server_error"

urlpatterns = [
    path("", include("annotator.accounts.urls")),
    path("", include("annotator.projects.urls")),
    path("", include("annotator.annotations.urls")),
    path("", include("annotator.jobs.urls")),
    path("", include("annotator.alignments.urls")),
    path("", include("annotator.exchange.urls")),
    path("", include("annotator.review.urls")),
    path("", include("annotator.people.urls")),
    path("", include("annotator.assignments.urls")),
    path("", include("annotator.bin.urls")),
    path("", include("annotator.translation.urls")),
    path("api/", include("annotator.api.urls")),
    path("", include("annotator.intake.urls")),
    path("", include("annotator.operations.urls")),
    path("", include("annotator.schemes.urls")),
    path("", include("annotator.corrections.urls")),
    path("", include("annotator.assist.urls")),
    path("", include("annotator.analysis.urls")),
]
