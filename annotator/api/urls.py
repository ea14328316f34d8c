from django.urls import path
from rest_framework.routers import SimpleRouter

from annotator.api import (
    accounts,
    analysis,
    annotations,
    assignments,
    docs,
    jobs,
    projects,
    schemes,
    texts,
    transfer,
)

router = SimpleRouter(use_regex_path=False)
router.register("projects", projects.ProjectViewSet, "api-project")
router.register("members", projects.MemberViewSet, "api-member")
router.register("invitations", projects.InvitationViewSet, "api-invitation")
router.register("bin", projects.TrashViewSet, "api-bin")
router.register("texts", texts.TextViewSet, "api-text")
router.register("documents", texts.DocumentViewSet, "api-document")
router.register("annotations", annotations.AnnotationViewSet, "api-annotation")
router.register("assignments", assignments.AssignmentViewSet, "api-assignment")
router.register("schemes", schemes.SchemeViewSet, "api-scheme")
router.register("projects", transfer.TransferViewSet, "api-transfer")
router.register("accounts", accounts.AccountViewSet, "api-account")
router.register("tokens", accounts.TokenViewSet, "api-token")
router.register("jobs", jobs.JobViewSet, "api-job")
router.register("projects", analysis.AnalysisViewSet, "api-analysis")
router.register("documents", analysis.ParallelTextViewSet, "api-parallel")

urlpatterns = [
    path("", docs.SwaggerView.as_view(url_name="api-schema"), name="api-docs"),
    path("schema/", docs.SchemaView.as_view(), name="api-schema"),
    *router.urls,
]
