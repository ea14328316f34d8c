import csv
import io
import json
from urllib.parse import parse_qsl

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from lxml import etree, html
from msgspec.structs import replace

from annotator.alignments.services.aligning import store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair
from annotator.analysis.models import Genre, StoredIndex
from annotator.analysis.selectors import cache
from annotator.analysis.tasks import index_recent_projects
from annotator.annotations.choices import Baseline, Kind
from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.store import add_document, get_or_create_annotation, write_annotation
from annotator.corrections.services import correct_text
from annotator.review.services.gold import start_gold
from corpus.corrections import Rewording
from tests.support.builders import build_story
from tests.support.parallel_fixtures import (
    GROUPS,
    add_parallel_text,
    build_english_document,
    build_german_document,
    change_values,
    store_links,
)
from tests.support.renaming import rename_document
from tests.support.rewrites import choose_level

pytestmark = pytest.mark.slow

PAGES = ["analysis", "concordance", "across", "consistency", "genres", "relabellings"]


def set_function(annotation, number, function):
    revise_annotation(
        annotation=annotation,
        author=None,
        new_states=lambda document: change_values(document, number, type=function).by_key,
    )


def run_stats(*arguments):
    output = io.StringIO()
    call_command("stats", "--project", "Talks", *arguments, stdout=output)
    return output.getvalue()


@pytest.mark.parametrize("page", PAGES)
def test_only_leads_reach_a_page_and_it_works_when_empty(page, project, visitor, first, client_of):
    url = reverse(page, args=[project.pk])
    assert (visitor.get(url).status_code, client_of(first).get(url).status_code) == (200, 404)
    add_document(project, build_story())
    assert visitor.get(url).status_code == 200


def test_an_annotator_reaches_neither_the_api_nor_the_reader(project, voyage, first, client_of):
    client, document_ids = client_of(first), [document.pk for document in voyage]
    names = ("statistics", "across", "consistency", "concordance")
    reads = [reverse(f"api-analysis-{name}", args=[project.pk]) for name in names]
    reads += [reverse(name, args=document_ids) for name in ("reader", "api-parallel-reader")]
    writes = [reverse(name, args=document_ids) for name in ("reader-correct", "api-parallel-links")]
    writes += [
        reverse(name, args=[project.pk]) for name in ("relabel", "api-analysis-relabel", "across-align")
    ]
    assert {client.get(url).status_code for url in reads} | {
        client.post(url).status_code for url in writes
    } == {404}


@pytest.mark.parametrize("page", ["analysis", "across", "consistency"])
def test_each_count_opens_exactly_its_examples_and_each_exhibit_downloads(
    page, project, voyage, visitor, lead
):
    second_document, _ = add_parallel_text(
        project, "other", translation=change_values(build_german_document("other"), 4, type="none")
    )
    set_function(second_document.annotations.get(), 5, "anaphoric")
    add_document(project, build_story())
    partial, _ = add_parallel_text(project, "partial")
    work = Annotation(document=partial, kind=Kind.PERSON, annotator=lead, has_work=True)
    write_annotation(
        work, change_values(build_english_document("partial"), 5, type="none"), baseline=Baseline.PARTIAL
    )
    visitor.post(reverse("genres", args=[project.pk]), {"name": "news", "texts": [second_document.text_id]})
    url = reverse(page, args=[project.pk])
    tree = html.fromstring(visitor.get(url).content)
    links = {
        link.get("href"): link.text.rpartition(": ")[2]
        for link in tree.xpath("//td/a[contains(@href, 'concordance')]")
    }
    counts = {href: int(text) for href, text in links.items() if text.isdecimal()}
    assert len(counts) > 2
    for href, count in counts.items():
        as_json = reverse("api-analysis-concordance", args=[project.pk]) + href[href.index("?") :]
        assert visitor.get(as_json).json()["count"] == count, href
    for href in tree.xpath("//a[contains(@href, 'download=')]/@href"):
        content = visitor.get(url + href).getvalue()
        text = " ".join(etree.fromstring(content).itertext()) if href.endswith("svg") else content.decode()
        assert "the imported corpus for" in text, href
        assert "Left out, not annotated: 1 document, story (EN)." in text, href


def test_stats_gives_the_documented_json(project, voyage):
    add_document(project, change_values(build_english_document("offered"), 5, origins={"type": "automatic"}))
    metrics = json.loads(run_stats("--json"))
    english_counts = metrics["languages"]["en"]
    assert (english_counts["tokens"], english_counts["pronouns"], english_counts["unlabelled"]) == (34, 10, 1)
    assert english_counts["types"] == {"anaphoric": 4, "speaker reference": 2, "event": 2, "pleonastic": 1}
    assert metrics["languages"]["de"]["types_per_1000"]["pleonastic"] == 100
    assert metrics["across"][0]["insertions"] == {
        "anaphoric": 0,
        "pleonastic": 1,
        "speaker reference": 0,
        "event": 0,
    }
    assert "Deletions (EN only)" in run_stats("--by-document")
    with pytest.raises(CommandError, match="annotated nothing"):
        run_stats("--annotator", "nobody")


def test_gold_comes_before_the_primary_annotator_and_each_is_named(voyage, first, second, api):
    source, _ = voyage

    def get_basis():
        [document_metrics] = api("statistics", language="en")["documents"]
        return document_metrics["based_on"], document_metrics["types"]["event"]

    assert get_basis() == ("the imported corpus", 1)
    set_function(get_or_create_annotation(source, first), 5, "event")
    assert get_basis() == ("first", 2)
    source.assignments.create(user=second, is_primary=True)
    for number in (4, 5):
        set_function(get_or_create_annotation(source, second), number, "event")
    assert get_basis() == ("second (primary annotator)", 3)
    start_gold(source, [get_or_create_annotation(source, first)])
    assert get_basis() == ("gold", 2)
    assert json.loads(run_stats("--annotator", "Second", "--json"))["languages"]["en"]["types"]["event"] == 3


def test_nothing_is_stale_after_an_edit_a_token_fix_or_a_scheme_change(project, voyage, api):
    source, target = voyage
    assert api("across")["matches"]["event"] == 0
    set_function(target.annotations.get(), 5, "event")
    assert api("across")["matches"]["event"] == 1

    assert api("concordance", words="boat")["count"] == 0
    split = Rewording(1, 2, ("sailing", "boat"))
    correct_text(document=source, correction=split, seen=source.tokens_digest, author=None)
    assert api("concordance", words="boat")["count"] == 1
    assert [
        line["token"] for line in api("concordance", antecedent="boat", translation="sie")["results"]
    ] == [7]

    choose_level(project.schemes.get(language="en"), "sentence")
    # Nobody has labelled that level, so English is in no rate.
    assert "en" not in api("statistics")["languages"]


def test_nothing_is_stale_when_two_token_fixes_lead_back_to_the_same_words(voyage, api):
    source, digest = voyage[0], voyage[0].tokens_digest
    assert api("concordance", antecedent="sank")["count"] == 0
    for correction in (Rewording(1, 3, ("shipsank",)), Rewording(1, 2, ("ship", "sank"))):
        correct_text(
            document=source, correction=correction, seen=source.tokens_digest, author=None, widen=True
        )
    assert (source.tokens_digest, api("concordance", antecedent="sank")["count"]) == (digest, 2)


def test_the_worker_prepares_indexes_that_a_new_process_reads(voyage, api, monkeypatch):
    index_recent_projects()
    assert StoredIndex.objects.count() == 4
    cache.clear_memory_cache()
    monkeypatch.delattr("annotator.analysis.selectors.scope.load_document")
    assert api("across")["deletions"]["event"] == 1


def test_texts_without_word_links_are_left_out_and_named(project, api, visitor):
    documents = add_parallel_text(project, with_links=False)
    assert (api("across")["unaligned_texts"], api("across")["deletions"]) == (["voyage"], {})
    assert api("concordance", outcome="unmatched")["count"] == 0
    for _ in range(2):
        visitor.post(reverse("across-align", args=[project.pk]))
    assert project.jobs.get().arguments["pairs"] == [[document.pk for document in documents]]
    store_links(get_or_create_pair(*documents))
    assert api("concordance", outcome="unmatched")["count"] == 2


def test_pronouns_without_a_link_are_counted_apart_until_they_are_checked(voyage, api, visitor):
    def get_counts():
        across = api("across")
        no_link = across["no_link"]
        return across["deletions"]["anaphoric"], no_link["en"]["anaphoric"], no_link["de"]["anaphoric"]

    assert get_counts() == (0, 1, 1)
    assert api("across")["pronouns"] == {"en": 5, "de": 5}
    assert [line["token"] for line in api("concordance", outcome="unlinked")["results"]] == [9, 17]
    for (source, target), word, expected in ((voyage, 9, (1, 0, 1)), (voyage[::-1], 17, (1, 0, 0))):
        url = reverse("api-parallel-links", args=[source.pk, target.pk])
        visitor.post(url, {"word": word, "links": []}, "application/json")
        assert get_counts() == expected
    assert api("across")["insertions"]["anaphoric"] == 1


def test_a_function_with_another_name_in_the_translation_shares_its_row(project, api):
    add_parallel_text(project, translation=rename_document(build_german_document()))
    across = api("across")
    assert across["matches"] == {"anaphoric": 1, "pleonastic": 1, "speaker reference": 1, "event": 0}
    assert across["insertions"]["pleonastic"] == 1


def test_a_search_by_translation_covers_every_language_and_names_it(project, voyage, api, visitor):
    def add_french(source):
        content = build_german_document(source.text.name)
        words = ["il" if word == "Es" else word for word in content.tokens.words]
        french = add_document(
            project, replace(content, language="fr", tokens=replace(content.tokens, words=words))
        )
        store_sentence_groups(source, french, GROUPS)
        store_links(get_or_create_pair(source, french))

    def search(**conditions):
        lines = api("concordance", words="it", language="en", **conditions)["results"]
        return [(line["text"], line["token"], line["translation"]["language"]) for line in lines]

    add_french(voyage[0])
    add_french(add_document(project, build_english_document("without German")))
    assert search(translation="il") == [("voyage", 11, "fr"), ("without German", 11, "fr")]
    assert search(translation="il|sie", text="voyage") == [("voyage", 6, "de"), ("voyage", 11, "fr")]
    assert search(translation="il", target="de") == []
    assert api("concordance", translation="il", target="de", language="en")["left_out"] == [
        {"text": "without German", "language": "en", "reason": "no translation to search"}
    ]
    page = html.fromstring(
        visitor.get(reverse("concordance", args=[project.pk]), {"translation": "il", "words": "it"}).content
    )
    assert page.xpath("//p[@class='translation']/span/text()") == ["FR", "FR"]


def test_a_genre_that_changed_after_the_form_was_opened_is_not_overwritten(project, voyage, visitor):
    url, text = reverse("genres", args=[project.pk]), voyage[0].text

    def read_form(response):
        return dict(html.fromstring(response.content).xpath("//form[@class='narrow']")[0].form_values())

    def get_genre():
        return Genre.objects.get(text=text).name

    opened = read_form(visitor.get(url)) | {"texts": text.pk}
    visitor.post(url, {"name": "news", "texts": text.pk, "revision": opened["revision"]})
    conflict = visitor.post(url, opened | {"name": "logbook"})
    assert (get_genre(), "voyage: “news”" in conflict.text) == ("news", True)
    visitor.post(url, read_form(conflict))
    assert get_genre() == "logbook"


def test_a_result_has_its_context_translation_and_url(project, voyage, api, visitor):
    search = {"words": "it", "function": "anaphoric", "translation": "sie", "min_distance": 1}
    [line] = api("concordance", **search)["results"]
    assert (line["left"], line["match"], line["antecedents"]) == (
        "The ship sank . We found",
        "it",
        ["The ship"],
    )
    assert line["url"] == f"/annotations/{voyage[0].annotations.get().pk}/?markable=markable_3"
    response = visitor.get(
        reverse("concordance", args=[project.pk]), search | {"download": "concordance.csv"}
    )
    [row] = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert (row["Aligned words"], row["Translation"]) == ("sie", "Wir fanden sie und forschten .")


def test_results_are_paged_across_documents(voyage, api):
    pages = [api("concordance", page_size=3, page=page)["results"] for page in (1, 2, 3, 4)]
    assert " ".join(line["match"] for page in pages for line in page) == "We it it It That Wir sie Es Es das"


@pytest.mark.parametrize(
    "query", [{"words": "*"}, {"min_distance": "far"}, {"label": "type"}, {"words": "\0"}, {"language": "xx"}]
)
def test_a_bad_search_says_what_is_wrong(query, project, voyage, visitor):
    response = visitor.get(reverse("concordance", args=[project.pk]), query)
    assert (response.status_code, b"errorlist" in response.content) == (400, True)


def test_each_collapsed_condition_is_shown_and_can_be_dropped_alone(project, voyage, visitor):
    search = "words=it&min_distance=0&outcome=matched&label=type%3Danaphoric&label=agreement%3Dsingular"
    url = f"{reverse('concordance', args=[project.pk])}?{search}&label=&genre=&across_sentences=false&page=1"
    links = html.fromstring(visitor.get(url).content).xpath("//p[@class='row conditions']/a")
    active_conditions = set(parse_qsl(f"{search}&across_sentences=false"))
    assert {link.text: set(parse_qsl(link.get("href")[1:])) ^ active_conditions for link in links} == {
        "type: anaphoric ×": {("label", "type=anaphoric")},
        "agreement: singular ×": {("label", "agreement=singular")},
        "Fewest sentences back: 0 ×": {("min_distance", "0")},
        "Outcome: Matched ×": {("outcome", "matched")},
    }


@pytest.mark.parametrize(("field", "unfolds"), [("words", False), ("antecedent", True)])
def test_a_bad_search_shows_its_error_and_keeps_its_conditions(field, unfolds, project, voyage, visitor):
    search = {field: "*", "function": "anaphoric", "label": "agreement=singular"}
    page = html.fromstring(visitor.get(reverse("concordance", args=[project.pk]), search).content)
    [form] = page.xpath("//form[@role='search']")
    assert {name: value for name, value in form.form_values() if value} == search
    assert bool(form.xpath(".//details[@open]")) == unfolds


def test_the_reader_indexes_pairs_and_antecedents(voyage, visitor):
    text = (
        visitor.get(reverse("reader", args=[document.pk for document in voyage]), {"download": "text"})
        .getvalue()
        .decode()
    )
    assert "1 EN\t{The ship}A1 sank .\n" in text
    assert "2 EN\t[We]1 found [it]2→A1 and explored [it]∅→A1 .\n2 DE\t[Wir]1 fanden [sie]2→B1 und" in text


def test_a_corrected_link_counts_at_once_and_survives_aligning_again(voyage, visitor, api):
    document_ids = [document.pk for document in voyage]
    page = html.fromstring(
        visitor.get(reverse("reader", args=document_ids), {"word": 6, "right": "on"}).content
    )
    [form] = page.xpath("//tr[@id='correct']//form")
    assert form.xpath(".//input[@checked]/@value") == ["6"]
    form_data = dict(form.form_values()) | {"links": [9]}
    visitor.post(form.action, form_data | {"tokens": "of another time"})

    def get_matched_tokens():
        return [line["token"] for line in api("concordance", language="en", translation="sie")["results"]]

    assert get_matched_tokens() == [6]
    visitor.post(form.action, form_data)
    assert get_matched_tokens() == [9]
    pair = get_or_create_pair(*voyage)
    pair.groups.update(links="")
    store_links(pair)
    assert get_matched_tokens() == [9]
    url = reverse("api-parallel-links", args=document_ids)
    assert visitor.post(url, {"word": 9, "links": [99]}, "application/json").status_code == 400
    assert visitor.post(url, {"word": 9, "links": []}, "application/json").status_code == 204
    assert get_matched_tokens() == []


@pytest.mark.parametrize("side", [{}, {"right": "on"}])
def test_links_that_changed_after_the_form_was_opened_are_not_overwritten(side, voyage, visitor):
    url = reverse("reader", args=[document.pk for document in voyage])

    def get_form(response):
        return html.fromstring(response.content).xpath("//tr[@id='correct']//form")[0]

    def save_links(form, links):
        return visitor.post(form.action, dict(form.form_values()) | {"links": links}, follow=True)

    def get_stored_links():
        return get_form(visitor.get(url, {"word": 6} | side)).xpath(".//input[@checked]/@value")

    opened_form = get_form(visitor.get(url, {"word": 6} | side))
    save_links(opened_form, [5])
    conflict = save_links(opened_form, [7])
    assert (get_stored_links(), "nothing was saved" in conflict.text) == (["5"], True)
    save_links(get_form(conflict), [7])
    assert get_stored_links() == ["7"]
