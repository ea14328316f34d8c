"""A working request for each URL that writes or needs preparation, over the whole project where possible."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from tests.support.access_rules import RULES, build_request_bodies
from tests.support.routes import fill_route, get_routes
from tests.support.scale import preconditions, preludes
from tests.support.scale.preconditions import Body, Ids
from tests.support.scale.read_requests import SiteRequest, merge_parameters
from tests.support.url_fixtures import get_url_values


class WriteRequest(NamedTuple):
    name: str
    body: Body | Callable[[Ids], Body] = {}
    # Distinguishes the writes of one URL.
    variant: str = ""
    method: str = "post"
    # Added to the body.
    extra_body: Body = {}
    query: str = ""
    # The request is a preview, or has nothing to do.
    changes_nothing: bool = False
    # The job that it may start is timed too.
    has_long_job: bool = False
    role: str = ""
    prelude: preludes.Prelude = preludes.send_directly

    @property
    def title(self) -> str:
        return f"{self.method.upper()} {self.name}{self.variant and ', '}{self.variant}"

    @property
    def is_annotator_page(self) -> bool:
        """Whether an annotator does it in the course of their work."""
        return (self.role or RULES[self.name]) in ("colleague", "owner")

    def prepare(self, sites: dict[str, Ids]) -> AbstractContextManager[preludes.PreparedRequest]:
        """Prepare the database and return the request. Call inside a transaction that is rolled back."""
        ids = merge_parameters(sites, "long" if self.variant == LONG else "usual")
        body = (self.body(ids) if callable(self.body) else self.body) | self.extra_body
        path = fill_route(get_routes()[self.name], get_url_values(self.name, ids)) + self.query.format(**ids)
        role = self.role or RULES[self.name]
        user = (ids | {"anonymous": "", "outsider": ids["lead"], "owner": ids["owner_name"]})[role]
        return self.prelude(
            SiteRequest(self.name, self.title, user, self.is_annotator_page, path, self.method, body), ids
        )


LONG = "long"
WHOLE_PROJECT = "whole project"
APPLY = {"step": "apply"}
RELABELLING_QUERY = "?words=it&text={text_name}"


def _build_access_test_write(name: str, **options: Any) -> WriteRequest:
    return WriteRequest(name, lambda ids: build_request_bodies(ids)[name], **options)  # type: ignore[no-untyped-call]


_ACCOUNTS = [
    WriteRequest("sign-in", preconditions.set_lead_password),
    WriteRequest("sso-start", method="get", prelude=preludes.start_provider),
    WriteRequest("sso-return", method="get", prelude=preludes.sign_in_at_provider),
    WriteRequest("set-password", preconditions.NEW_PASSWORD, prelude=preludes.open_password_link),
    WriteRequest("sign-out", role="lead"),
    WriteRequest("account", preconditions.set_lead_password, "password", extra_body={"action": "password"}),
    WriteRequest("account", {"action": "token", "name": "scripts"}, "token"),
    WriteRequest("api-account-password", preconditions.set_lead_password),
    WriteRequest("api-token-list", preconditions.set_lead_password, extra_body={"name": "scripts"}),
    WriteRequest("revoke-token"),
    WriteRequest("api-token-detail", method="delete"),
    WriteRequest(
        "invitation",
        {"username": "new", "password1": preconditions.PASSWORD, "password2": preconditions.PASSWORD},
    ),
    WriteRequest("members", {"role": "annotator", "note": "new"}),
    WriteRequest("api-project-invitations", {"role": "annotator"}),
    WriteRequest("withdraw-invitation"),
    WriteRequest("api-invitation-detail", method="delete"),
    WriteRequest("change-member", {"role": "annotator", "languages": "en, de"}),
    WriteRequest("api-member-detail", {"languages": ["en", "de"]}, method="patch"),
    WriteRequest("remove-member"),
    WriteRequest("api-member-detail", method="delete"),
    WriteRequest("change-account", {"active": "on"}),
    WriteRequest("password-link"),
    WriteRequest("api-account-password-link", preconditions.set_lead_password),
    WriteRequest("api-account-rights", preconditions.set_admin_password, extra_body={"active": False}),
]
_PROJECTS = [
    WriteRequest("new-project", {"name": "new"}),
    WriteRequest("api-project-list", {"name": "new"}),
    WriteRequest("project-settings", {"name": "renamed", "kappa_threshold": 0.7}),
    WriteRequest("api-project-detail", {"name": "renamed"}, method="patch", role="lead"),
    WriteRequest("edit-guidelines", {"text": "# New", "seen": 0}),
    WriteRequest("api-project-guidelines", {"text": "# New", "revision": 0}, role="lead"),
    WriteRequest("assignments", preconditions.select_all_documents, WHOLE_PROJECT),
    WriteRequest("api-assignment-list", preconditions.select_all_documents, WHOLE_PROJECT),
    WriteRequest("spread", preconditions.delete_assignments, WHOLE_PROJECT),
    WriteRequest("api-assignment-spread", preconditions.delete_assignments, WHOLE_PROJECT),
    WriteRequest("unassign"),
    WriteRequest("api-assignment-detail", method="delete"),
    WriteRequest("reopen", {"comment": "Look again."}),
    WriteRequest("api-annotation-reopen", {"comment": "Look again."}),
    WriteRequest("set-aside", {"set_aside": "on"}),
    WriteRequest("api-annotation-set-aside", {"set_aside": True}),
    WriteRequest("api-project-finish-imported"),
    WriteRequest("job-retry", preconditions.fail_job),
    WriteRequest("api-job-retry", preconditions.fail_job),
    WriteRequest("delete-text"),
    WriteRequest("api-text-detail", method="delete"),
    WriteRequest("delete-project"),
    WriteRequest("api-project-detail", method="delete", role="lead"),
    WriteRequest("restore", preconditions.trash_project, WHOLE_PROJECT),
    WriteRequest("api-bin-restore", preconditions.trash_project, WHOLE_PROJECT),
    WriteRequest("destroy", preconditions.trash_text),
    WriteRequest("api-bin-detail", preconditions.trash_text, method="delete"),
    WriteRequest("destroy", preconditions.trash_project, WHOLE_PROJECT),
]
_TEXTS = [
    WriteRequest("import", preconditions.build_mmax_zip),
    WriteRequest("api-transfer-imports", preconditions.build_mmax_zip),
    WriteRequest("add-text", preconditions.build_raw_text),
    WriteRequest("add-translation", preconditions.build_raw_text, extra_body={"language_0": "fr"}),
    WriteRequest("api-transfer-raw-texts", preconditions.build_raw_text),
    WriteRequest("preview-text", {"import": "on", "name": "new", "language_0": "en"}),
    WriteRequest("premark"),
    _build_access_test_write("export"),
    _build_access_test_write("api-transfer-exports"),
    WriteRequest("api-transfer-separate-document", preconditions.build_separation),
    WriteRequest("api-transfer-join-texts", preconditions.separate_translation),
    WriteRequest("correct-text", preconditions.split_token_on_page),
    WriteRequest("correct-text", preconditions.split_token_on_page, LONG),
    WriteRequest("api-document-corrections", preconditions.split_token),
    _build_access_test_write("alignment-correct"),
    WriteRequest("alignment-again"),
    WriteRequest("alignment-again", variant=LONG),
    WriteRequest("alignment-words", preconditions.build_moses_links),
    WriteRequest("alignment-align-words", preconditions.delete_word_links),
    WriteRequest("alignment-remove-imported"),
]
_ANNOTATIONS = [
    WriteRequest("api-document-begin", preconditions.delete_annotation, role="owner"),
    WriteRequest("api-document-begin", preconditions.delete_annotation, LONG, role="owner"),
    WriteRequest("annotation-edits", preconditions.build_edit),
    WriteRequest("annotation-edits", preconditions.build_edit, LONG),
    WriteRequest("api-annotation-edits", preconditions.build_edit),
    WriteRequest("annotation-caught-up", preconditions.build_queued_states, changes_nothing=True),
    WriteRequest("annotation-finish", {"finished": False}),
    WriteRequest("api-annotation-finish", {"finished": False}),
    WriteRequest("adjudicate", preconditions.delete_gold),
    WriteRequest("adjudicate", preconditions.delete_gold, LONG),
    WriteRequest("api-document-gold", preconditions.delete_gold),
    WriteRequest("training", preconditions.create_decided_gold),
    WriteRequest("api-text-detail", preconditions.create_decided_gold, method="patch"),
    WriteRequest("practice", preconditions.add_practice_edits, method="get"),
    WriteRequest("practice", preconditions.add_practice_edits, LONG, method="get"),
]
_SCHEMES = [
    _build_access_test_write("new-scheme"),
    _build_access_test_write("api-scheme-list"),
    WriteRequest("scheme-level", preconditions.build_level_change_form),
    WriteRequest("api-scheme-level", preconditions.build_level_change),
    WriteRequest("api-scheme-roles", preconditions.build_role_change),
    WriteRequest("default-scheme", preconditions.select_spare_scheme),
    WriteRequest("api-scheme-default", preconditions.select_spare_scheme),
    WriteRequest("delete-scheme", preconditions.select_spare_scheme),
    WriteRequest("api-scheme-detail", preconditions.select_spare_scheme, method="delete"),
    _build_access_test_write("move-documents"),
    WriteRequest("api-scheme-move", preconditions.build_document_move),
    WriteRequest("api-scheme-move", preconditions.build_project_move, WHOLE_PROJECT, has_long_job=True),
    WriteRequest(
        "attribute", preconditions.build_value_rename_form, f"preview, {WHOLE_PROJECT}", changes_nothing=True
    ),
    WriteRequest("attribute", preconditions.build_value_rename_form, WHOLE_PROJECT, extra_body=APPLY),
    WriteRequest("new-attribute", preconditions.build_new_attribute, WHOLE_PROJECT, extra_body=APPLY),
    WriteRequest("api-scheme-attributes", preconditions.build_value_rename, WHOLE_PROJECT, has_long_job=True),
]
_ANALYSES = [
    WriteRequest("genres", preconditions.select_all_texts, WHOLE_PROJECT),
    WriteRequest("across-align", preconditions.delete_word_links),
    WriteRequest(
        "relabel", preconditions.preview_relabelling, extra_body={"all": "on"}, query=RELABELLING_QUERY
    ),
    WriteRequest(
        "api-analysis-relabel",
        preconditions.preview_relabelling,
        extra_body={"selected": None},
        query=RELABELLING_QUERY,
    ),
    WriteRequest("undo-relabelling", preconditions.apply_relabelling),
    WriteRequest("api-analysis-undo", preconditions.apply_relabelling),
    WriteRequest("reader-correct", preconditions.build_word_link),
    WriteRequest("api-parallel-links", {"word": 1, "links": [2]}),
]
_TRANSLATION = [
    _build_access_test_write("mt-upload"),
    WriteRequest("mt-upload", preconditions.build_aligned_system, "with links"),
    WriteRequest("mt-upload", preconditions.build_aligned_system, LONG),
    WriteRequest(
        "mt-new-suite",
        preconditions.build_quotas,
        WHOLE_PROJECT,
        extra_body={"name": "new", "language": "de"},
        has_long_job=True,
    ),
    WriteRequest("mt-new-suite", preconditions.build_suite_file, "from a file", has_long_job=True),
    WriteRequest("mt-align", preconditions.delete_word_links),
    WriteRequest("mt-item", {"action": "reject"}),
    WriteRequest("mt-draw", preconditions.build_quotas),
    WriteRequest("mt-freeze"),
    WriteRequest("mt-open", {"open": "on"}),
    WriteRequest("mt-case", {"answer": "correct"}, role="lead"),
    WriteRequest("mt-repair", {"method": "guillou"}),
    WriteRequest("mt-repair-review", {"name": "repaired"}),
    WriteRequest("mt-repair-review", {"name": "repaired"}, LONG),
    WriteRequest("mt-delete-suite"),
    WriteRequest("mt-delete-suite", preconditions.select_draft_suite, "under review"),
    WriteRequest("mt-delete-system"),
]
WRITES = {
    write.title: write
    for writes in (_ACCOUNTS, _PROJECTS, _TEXTS, _ANNOTATIONS, _SCHEMES, _ANALYSES, _TRANSLATION)
    for write in writes
}
