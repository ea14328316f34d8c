"""Roles and the annotated level, as a lead changes them through the pages and the API."""

import pytest
from django.urls import reverse
from msgspec.structs import replace

from annotator.accounts.services import create_api_token
from annotator.annotations.selectors.content import get_basis_digest
from annotator.annotations.services.store import add_document, get_or_create_annotation
from annotator.projects.services import store_scheme
from annotator.schemes import jobs
from annotator.schemes.services import add_scheme
from corpus.document import Document
from corpus.level import Attribute, Level, Value
from corpus.markable import Markable
from corpus.role_assignment import RoleAssignment, assign_roles
from corpus.scheme import Scheme
from tests.support.api_client import ApiClient
from tests.support.builders import build_story, build_tokens, run_jobs
from tests.support.html_forms import open_form, parse_forms
from tests.support.renaming import get_new_name, rename_scheme
from tests.support.rewrites import check_history, choose_level, reload_annotation

PREVIEW = "Show what this affects"
APPLY = "Apply the change"


def build_content(name="cat"):
    """A corpus whose names imply no role: one noun phrase, a linked pronoun and an unlinked one."""
    use = Attribute(id="use", name="use", values=(Value(name="new"), Value(name="old")))
    link = Attribute(
        id="link", name="link", kind="pointer", values=(Value(name="not_set"), Value(name="set"))
    )
    levels = (Level(name="entities", attributes=(use, link)), Level(name="verbs"))
    markables = [
        Markable(id="markable_1", level="entities", span=((0, 2),)),
        Markable(
            id="markable_2", level="entities", span=((3, 4),), values={"use": "old", "link": "markable_1"}
        ),
        Markable(id="markable_3", level="entities", span=((5, 6),), values={"use": "old"}),
        Markable(id="markable_1", level="verbs", span=((2, 3),)),
    ]
    scheme = Scheme(name="imported", levels=levels, level="entities")
    return Document(
        name=name,
        language="nl",
        tokens=build_tokens("De kat zegt zij ziet hem"),
        scheme=scheme,
        markables=markables,
    )


ROLES = {
    "attributes": {
        "use": {"roles": ["type"], "values": {"old": "anaphoric"}},
        "link": {"roles": ["antecedent"], "values": {}},
    },
    "pronoun_forms": ["zij", "hem"],
}


@pytest.fixture
def start(project):
    return add_document(project, build_content()).annotations.get()


@pytest.fixture
def api(lead):
    return ApiClient(create_api_token(lead, "tests"))


def get_counts(annotation):
    return reload_annotation(annotation).pronoun_count, reload_annotation(annotation).complete_count


def get_form(response, button_label):
    return next(form for form in parse_forms(response) if form.button_label == button_label)


def apply_roles(api, stored, status=200):
    return api(
        "post", f"schemes/{stored.pk}/roles/", {"seen": stored.digest, "roles": ROLES, "apply": True}, status
    )


def test_a_lead_assigns_roles_after_a_preview(start, lead, first, client_of):
    client, copy = client_of(lead), get_or_create_annotation(start.document, first)
    opened_basis = get_basis_digest(reload_annotation(copy))
    assert "Pronouns: every markable" in client.get(reverse("scheme", args=[start.scheme_id])).text
    form = open_form(client, reverse("scheme-roles", args=[start.scheme_id]), PREVIEW)

    review = form.submit(client, attribute0="type", attribute1="antecedent", uses_forms="on")
    assert "Check the roles of the values of use" in review.text
    preview = get_form(review, PREVIEW).submit(client, **{"attribute0-type-1": "anaphoric"})
    assert "link will have the role “Link to the antecedent”." in preview.text
    assert "6 of 6 now, 2 of 4 afterwards" in preview.text
    assert get_counts(start) == (3, 3)
    get_form(preview, APPLY).submit(client)

    assert get_counts(start) == get_counts(copy) == (2, 1)
    assert get_basis_digest(reload_annotation(copy)) != opened_basis
    check_history(copy)
    assert "Link to the antecedent: link" in client.get(reverse("scheme", args=[start.scheme_id])).text


def test_the_roles_form_changes_nothing_by_itself(project, lead, client_of):
    scheme = rename_scheme(build_story(scheme="parcorfull").scheme)
    stored, client = add_scheme(project=project, language="en", name="ours", scheme=scheme), client_of(lead)
    preview = open_form(client, reverse("scheme-roles", args=[stored.pk]), PREVIEW).submit(client)
    assert get_form(preview, APPLY).submit(client).status_code == 302
    assert project.schemes.get().definition == stored.definition


@pytest.mark.parametrize("is_large", [False, True])
def test_roles_are_read_and_replaced_through_the_api(start, api, monkeypatch, is_large):
    path = f"schemes/{start.scheme_id}/"
    assert api("get", path)["roles"] == {"attributes": {}, "pronoun_forms": []}
    effects = api("post", f"{path}roles/", {"seen": "", "roles": ROLES})
    assert (effects["before"], effects["after"]) == ([3, 3], [2, 1])
    assert effects["role_changes"][0] == "Pronouns will be: markables with one of 2 pronoun forms (zij, hem)."
    if is_large:
        monkeypatch.setattr(jobs, "MAX_REQUEST_TOKENS", 1)
    apply_roles(api, start.scheme, 202 if is_large else 200)
    run_jobs()
    assert (api("get", path)["roles"], get_counts(start)) == (ROLES, (2, 1))
    assert "someone changed the scheme" in str(apply_roles(api, start.scheme, 400))


def test_a_form_opened_before_the_roles_changed_is_refused_and_keeps_its_text(start, lead, api, client_of):
    client = client_of(lead)
    roles_form = open_form(client, reverse("scheme-roles", args=[start.scheme_id]), PREVIEW)
    attribute_form = open_form(client, reverse("attribute", args=[start.scheme_id, 0]), PREVIEW)
    apply_roles(api, start.scheme)
    refusal = attribute_form.submit(client, **{"value1-help": "Mentioned before."}).text
    assert "someone changed the scheme" in refusal
    assert "old | Mentioned before." in refusal
    assert "someone changed the scheme" in client.get(roles_form.submit(client).url).text


def test_a_change_for_a_level_that_is_no_longer_annotated_is_refused(start, api):
    choose_level(start.scheme, "verbs")
    change = {"seen": start.scheme.digest, "roles": {"attributes": {}}, "level": "entities", "apply": True}
    assert "someone changed the scheme" in str(api("post", f"schemes/{start.scheme_id}/roles/", change, 400))


def test_the_roles_of_a_built_in_scheme_are_shown_and_fixed(document, lead, api, client_of):
    stored = document.annotations.get().scheme
    page = client_of(lead).get(reverse("scheme-roles", args=[stored.pk]), follow=True).text
    assert ("Role: Function" in page, "Change the roles" in page) == (True, False)
    change = {"seen": stored.digest, "roles": {"attributes": {}}, "apply": True}
    assert "is built in" in str(api("post", f"schemes/{stored.pk}/roles/", change, 400))


def test_another_import_of_the_corpus_gets_the_roles_that_the_lead_chose(project, start, api):
    add_scheme(project=project, language="nl", name="earlier copy", scheme=start.scheme.scheme, default=True)
    apply_roles(api, start.scheme)
    later = add_document(project, build_content("later")).annotations.get()
    assert (later.scheme, get_counts(later)) == (start.scheme, (2, 1))


def test_a_scheme_with_roles_of_its_own_is_not_taken_for_a_built_in_one(project, document):
    level, *other_levels = build_story().scheme.levels
    scheme = replace(
        build_story().scheme, name="theirs", levels=(assign_roles(level, RoleAssignment({})), *other_levels)
    )
    assert store_scheme(project, "en", scheme).scheme == scheme


@pytest.mark.parametrize("is_large", [False, True])
def test_the_level_to_annotate_changes_after_a_preview(start, lead, client_of, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(jobs, "MAX_REQUEST_TOKENS", 1)
    client = client_of(lead)
    form = open_form(client, reverse("scheme", args=[start.scheme_id]), "Use this level")
    preview = form.submit(client, level="verbs")
    if is_large:
        run_jobs()
        preview = client.get(preview.url)
    assert "3 of 3 now, 1 of 1 afterwards" in preview.text
    get_form(preview, "Back").submit(client)
    assert reload_annotation(start).scheme.scheme.level == "entities"
    get_form(preview, APPLY).submit(client)
    run_jobs()
    assert (reload_annotation(start).scheme.scheme.level, get_counts(start)) == ("verbs", (1, 1))
    check_history(start)


def test_an_import_is_a_labelled_corpus_on_the_level_that_has_its_labels(start):
    statuses = []
    for level in ("verbs", "entities"):
        choose_level(start.scheme, level)
        statuses.append(reload_annotation(start).get_status().describe())
    assert statuses == ["starting point", "imported corpus"]


def test_a_copy_gets_its_own_language_on_the_page_and_in_the_api(project, lead, api, client_of):
    stored = add_scheme(
        project=project, language="en", name="ours", scheme=rename_scheme(build_story().scheme)
    )
    values = {"start": stored.pk, "name": "page", "languages": "de"}
    page = client_of(lead).post(reverse("new-scheme", args=[project.pk]), values, follow=True)
    api("post", "schemes/", {"project": project.pk, "language": "de", "name": "api", "copy": "ours"}, 201)
    assert "For German: case is added;" in page.text
    for name in ("page", "api"):
        rules = project.schemes.get(name=name).scheme.rules
        assert ("wir" in rules.forms, "we" in rules.forms) == (True, False)
        assert (rules.roles.function, rules.roles.get_attribute_name("case")) == (
            get_new_name("type"),
            "case",
        )
