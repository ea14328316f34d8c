import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from lxml import html
from msgspec.structs import replace

from annotator.annotations.services.store import add_document, get_or_create_annotation
from annotator.projects.models import Project
from annotator.schemes import jobs
from annotator.schemes.guidelines import get_guidelines, render_markdown
from annotator.schemes.services import add_scheme
from corpus.level import Attribute, Level, Value
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme
from tests.support import mmax_files
from tests.support.builders import build_story, run_jobs
from tests.support.rewrites import apply_label, load_states

pytestmark = pytest.mark.slow


def get_form_data(response, **changes):
    """What a browser would send for the page's last form."""
    data = {}
    for name, value in html.fromstring(response.content).forms[-1].form_values():
        data.setdefault(name, []).append(value.removeprefix("\n"))
    return data | changes


@pytest.fixture
def custom_scheme(project):
    return add_scheme(
        project=project, language="en", name="ours", scheme=built_in_scheme("parcor-spoken", "en")
    )


def test_a_built_in_scheme_is_copied_for_each_language(client_of, lead, project):
    data = {"start": "parcor-spoken", "name": "ours", "languages": "English, de", "default": "on"}
    client_of(lead).post(reverse("new-scheme", args=[project.pk]), data)
    names = {
        stored.language: {attribute.name for attribute in stored.scheme.rules.level.attributes}
        for stored in project.schemes.all()
    }
    assert (names["en"] - names["de"], "case" in names["de"]) == ({"position"}, True)
    second_response = client_of(lead).post(
        reverse("new-scheme", args=[project.pk]), data | {"languages": "fr de"}
    )
    assert "a scheme ours for German already" in second_response.text
    assert project.schemes.count() == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (mmax_files.SCHEME.encode(), None),
        (mmax_files.SCHEME.replace("\n", "\r\n").encode("utf-16"), None),
        (mmax_files.SCHEME.replace('"Anaphoric"', '"Anaphoric" next="m"').encode(), "run in a circle"),
        (mmax_files.SCHEME.replace('name="Type"', 'name="my type"').encode(), "cannot be the name"),
        (mmax_files.COMMON_PATHS.encode(), "the root element is not"),
        (b"<annotationscheme/>", "has no attribute"),
        (b"type, value", "ill-formed XML"),
    ],
)
def test_uploading_a_scheme_file(client_of, lead, project, content, message):
    file = SimpleUploadedFile("coref.xml", content)
    data = {"start": "parcor-spoken", "name": "theirs", "languages": "en", "file": file}
    response = client_of(lead).post(reverse("new-scheme", args=[project.pk]), data, follow=True)
    if message:
        assert message in response.text
        assert not project.schemes.exists()
    else:
        level = project.schemes.get().scheme.rules.level
        assert [attribute.name for attribute in level.attributes] == [
            "Mention",
            "Type",
            "Coref_class",
            "note",
        ]


@pytest.mark.parametrize("name", BUILT_IN_SCHEMES)
def test_a_form_that_is_sent_back_untouched_changes_nothing(client_of, lead, project, name):
    stored = add_scheme(project=project, language="de", name="copy", scheme=built_in_scheme(name, "de"))
    client, before = client_of(lead), stored.definition
    for attribute_index in range(min(len(stored.scheme.rules.level.attributes), 8)):
        url = reverse("attribute", args=[stored.pk, attribute_index])
        preview = client.post(url, get_form_data(client.get(url)))
        assert client.post(url, get_form_data(preview, step="apply")).status_code == 302
    stored.refresh_from_db()
    assert stored.definition == before


def test_a_stale_form_does_not_overwrite_a_newer_change(client_of, lead, custom_scheme):
    client, url = client_of(lead), reverse("attribute", args=[custom_scheme.pk, 1])
    form = client.get(url)
    previews = [client.post(url, get_form_data(form, label=text)) for text in ("First", "Second")]
    client.post(url, get_form_data(previews[0], step="apply"))
    assert "someone changed" in client.post(url, get_form_data(previews[1], step="apply"), follow=True).text
    custom_scheme.refresh_from_db()
    assert custom_scheme.scheme.rules.level.attributes[1].label == "First"


def test_values_are_added_and_reordered(client_of, lead, custom_scheme):
    client, url = client_of(lead), reverse("attribute", args=[custom_scheme.pk, 4])
    preview = client.post(url, get_form_data(client.get(url), **{"value3-name": "dual", "value3-order": "3"}))
    client.post(url, get_form_data(preview, step="apply"))
    custom_scheme.refresh_from_db()
    values = custom_scheme.scheme.rules.level.attributes[4].values
    assert [value.name for value in values] == ["none", "singular", "dual", "plural"]


def test_documents_are_moved_after_a_preview(client_of, lead, project, document, first):
    apply_label(
        annotation := get_or_create_annotation(document, first), "markable_3", type="extratextual reference"
    )
    client = client_of(lead)
    client.post(reverse("new-scheme", args=[project.pk]), {"start": "parcor-written", "languages": "en"})
    url = reverse("move-documents", args=[annotation.scheme_id])
    preview = client.post(url, get_form_data(client.get(url)))
    assert "<b>they</b>" in preview.text
    assert document.annotations.filter(scheme=annotation.scheme_id).count() == 2
    [choice] = html.fromstring(preview.content).xpath("//option[.='Map to type: generic']/@value")
    assert (
        "1 document moved"
        in client.post(url, get_form_data(preview, step="apply", choice=choice), follow=True).text
    )
    assert load_states(annotation)["markable_3"].values["type"] == "generic"


@pytest.fixture
def force_jobs(monkeypatch):
    monkeypatch.setattr(jobs, "MAX_REQUEST_TOKENS", 10)


def preview_through_job(client, url, data):
    pending_response = client.post(url, data, follow=True)
    assert pending_response.status_code == 202
    run_jobs()
    preview = client.get(pending_response.request["PATH_INFO"])
    assert html.fromstring(preview.content).forms[-1].action == url
    return preview


def test_a_large_move_is_previewed_and_made_by_jobs(client_of, lead, project, document, first, force_jobs):
    apply_label(
        annotation := get_or_create_annotation(document, first), "markable_3", type="extratextual reference"
    )
    client = client_of(lead)
    client.post(reverse("new-scheme", args=[project.pk]), {"start": "parcor-written", "languages": "en"})
    url = reverse("move-documents", args=[annotation.scheme_id])
    preview = preview_through_job(client, url, get_form_data(client.get(url)))
    assert "<b>they</b>" in preview.text
    [choice] = html.fromstring(preview.content).xpath("//option[.='Map to type: generic']/@value")
    job = client.post(url, get_form_data(preview, step="apply", choice=choice)).url
    assert load_states(annotation)["markable_3"].values["type"] == "extratextual reference"
    run_jobs()
    assert "1 document moved" in client.get(job).text
    assert load_states(annotation)["markable_3"].values["type"] == "generic"


def test_of_two_large_changes_the_second_finds_the_scheme_changed(
    client_of, lead, project, custom_scheme, force_jobs
):
    document = add_document(project, replace(build_story(), scheme=custom_scheme.scheme))
    start = document.annotations.get()
    apply_label(start, "markable_3", type="anaphoric", agreement="plural")
    client, url = client_of(lead), reverse("attribute", args=[start.scheme_id, 4])
    previews = [
        preview_through_job(client, url, get_form_data(client.get(url), **{"value2-name": name}))
        for name in ("many", "pl")
    ]
    assert "1 markable</b> in 1 annotation" in previews[0].text
    applied_url, refused = (
        client.post(url, get_form_data(preview, step="apply")).url for preview in previews
    )
    run_jobs()
    assert "is changed" in client.get(applied_url).text
    assert "someone changed the scheme" in client.get(refused).text
    assert load_states(start)["markable_3"].values["agreement"] == "many"
    assert "has changed since that preview" in client.get(previews[1].request["PATH_INFO"], follow=True).text


def test_members_read_the_guidelines_and_reach_nothing_else(client_of, first, project, custom_scheme):
    client = client_of(first)
    page = client.get(reverse("guidelines", args=[project.pk])).text
    assert "Applies where Mention is pronoun" in page
    assert "/schemes/" not in page.replace("/static/schemes/", "")
    forbidden_urls = [
        reverse(name, args=[project.pk]) for name in ("schemes", "new-scheme", "edit-guidelines")
    ]
    forbidden_urls += [
        reverse(name, args=[custom_scheme.pk]) for name in ("scheme", "default-scheme", "move-documents")
    ]
    forbidden_urls += [reverse("guidelines", args=[Project.objects.create(name="Other").pk])]
    assert {client.post(url).status_code for url in forbidden_urls} == {404}


def test_stale_guidelines_lose_neither_text(client_of, lead, project):
    client, url = client_of(lead), reverse("edit-guidelines", args=[project.pk])
    form = client.get(url)
    client.post(url, get_form_data(form, text="Mark *all* pronouns."))
    refused = client.post(url, get_form_data(form, text="Skip quotes."))
    assert get_guidelines(project).text == "Mark *all* pronouns."
    assert "Mark *all* pronouns." in refused.text
    client.post(url, get_form_data(refused))
    assert get_guidelines(project).text == "Skip quotes."


def test_guidelines_hold_no_html_image_or_style():
    text = "<script>a</script> ![b](https://example.org/b.png) [c](javascript:c) **d**\n\n|e|\n|-:|\n|f|"
    root = html.fragment_fromstring(render_markdown(text), create_parent=True)
    assert root.xpath("//script | //img | //*[@style]") == []
    assert root.xpath("//a/@href") == ["https://example.org/b.png"]
    assert root.xpath("//strong/text() | //td/text()") == ["d", "f"]


def test_the_reference_shows_a_condition_on_an_attribute_of_any_name(project, lead, client_of):
    parent = Attribute(id="items", name="items", label="items", values=(Value(name="many", next=("size",)),))
    level = Level(name="coref", attributes=(parent, Attribute(id="size", name="size", kind="freetext")))
    scheme = Scheme(name="own", levels=(level,), level="coref")
    stored = add_scheme(project=project, language="en", name="own", scheme=scheme)
    assert "Applies where items is many." in client_of(lead).get(f"/schemes/{stored.pk}/").text
