import pytest
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from annotator.alignments.services.aligning import store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair
from annotator.analysis.selectors.cross_lingual import LanguageComparison
from annotator.analysis.selectors.metrics import build_cross_lingual_metrics, build_statistics_metrics
from annotator.analysis.selectors.scope import AnalysisScope
from annotator.analysis.selectors.statistics import Statistics
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.store import add_document, get_or_create_annotation, load_document
from annotator.corrections.services import correct_text
from annotator.intake.services import premarking
from annotator.schemes.proposals import AttributeChange
from annotator.schemes.services import add_scheme
from corpus.corrections import Rewording
from corpus.errors import InputError
from corpus.progress import ignore_progress
from corpus.scheme_changes.editing import build_attribute_draft
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens, run_jobs
from tests.support.html_forms import create_browser, open_form
from tests.support.parallel_fixtures import GROUPS, build_english_document, build_german_document, store_links
from tests.support.rewrites import apply_label
from tests.support.scheme_changes import (
    apply_change,
    move_document,
)

pytestmark = pytest.mark.model

TOKENS = build_tokens("The baker smiled because she liked it .")
LABELLED = build_pronoun(7, 4, type="anaphoric", agreement="plural")


@pytest.fixture
def sparse_document(project):
    return add_document(project, build_document(TOKENS, [LABELLED]))


def load_mention_texts(annotation):
    return [TOKENS.text(mention.span) for mention in load_document(annotation).mentions]


def add_baker(annotation):
    baker = build_noun_phrase(50, (1, 2))
    revise_annotation(annotation=annotation, author=None, new_states=lambda document: {baker.key: baker})


@pytest.fixture
def browser(lead):
    return create_browser(lead)


def open_preview(browser, document):
    url = open_form(browser, document.text.get_absolute_url(), "Pre-mark").submit(browser).url
    run_jobs()
    return url


def test_the_page_previews_adds_and_undoes_without_changing_begun_annotations(
    sparse_document, browser, first, second
):
    start, unedited, edited = (
        sparse_document.annotations.get(),
        get_or_create_annotation(sparse_document, first),
        get_or_create_annotation(sparse_document, second),
    )
    add_baker(edited)
    url = open_preview(browser, sparse_document)
    preview = browser.get(url).text
    assert "would add 1 pronoun and 1 noun phrase" in preview
    assert "from 1 to 3 markables" in preview
    assert load_mention_texts(start) == ["she"]

    open_form(browser, url, "Add these markables").submit(browser)
    run_jobs()
    assert load_mention_texts(start) == load_mention_texts(unedited) == ["The baker", "she", "it"]
    assert load_document(start).by_key[LABELLED.key] == LABELLED
    assert load_mention_texts(edited) == ["baker", "she"]
    assert sparse_document.text.project.jobs.first().report[-1]["text"].endswith("left as they are: second")

    open_form(browser, url, "Undo").submit(browser)
    assert load_document(start).markables == load_document(unedited).markables == [LABELLED]
    assert "Undone" in browser.get(url).text


def test_a_preview_that_is_out_of_date_is_not_applied(sparse_document, browser):
    start, url = sparse_document.annotations.get(), open_preview(browser, sparse_document)
    form = open_form(browser, url, "Add these markables")
    add_baker(start)
    form.submit(browser)
    run_jobs()
    assert load_mention_texts(start) == ["baker", "she"]
    assert "has changed since the preview" in browser.get(url).text


def test_the_command_previews_and_undoes(sparse_document, capsys):
    start = sparse_document.annotations.get()
    call_command("premark", "--project", "Talks", "--dry-run")
    assert ("would add 1 pronoun" in capsys.readouterr().out, load_mention_texts(start)) == (True, ["she"])
    call_command("premark", "--project", "Talks")
    call_command("premark", "--project", "Talks", "--undo")
    assert ("removed 2 pre-marked markables" in capsys.readouterr().out, load_mention_texts(start)) == (
        True,
        ["she"],
    )
    with pytest.raises(CommandError, match="pre-marking to undo"):
        call_command("premark", "--project", "Talks", "--undo")


def test_undo_keeps_what_was_linked_to_and_can_be_completed_later(sparse_document, lead):
    start = sparse_document.annotations.get()
    premarking.premark_document(sparse_document, ignore_progress)
    apply_label(start, LABELLED.id, antecedent=load_document(start).mentions[0].id)
    premarking.undo_premarking(sparse_document, lead)
    assert load_mention_texts(start) == ["The baker", "she"]
    with pytest.raises(InputError, match="nothing was undone"):
        premarking.undo_premarking(sparse_document, lead)
    apply_label(start, LABELLED.id, antecedent="empty")
    premarking.undo_premarking(sparse_document, lead)
    assert load_mention_texts(start) == ["she"]


def test_undo_leaves_what_a_later_premarking_added_under_the_same_id(sparse_document, lead):
    start = sparse_document.annotations.get()
    premarking.premark_document(sparse_document, ignore_progress)
    revise_annotation(
        annotation=start, author=lead, new_states=lambda document: {document.mentions[-1].key: None}
    )
    premarking.premark_document(sparse_document, ignore_progress)
    newer, older = (operation.edit.pk for operation in premarking.find_premarkings(sparse_document))
    with pytest.raises(InputError, match="undo that one first"):
        premarking.undo_premarking(sparse_document, lead, older)
    for edit_id in (newer, older):
        premarking.undo_premarking(sparse_document, lead, edit_id)
    assert load_mention_texts(start) == ["she"]


def test_undo_follows_a_text_correction_and_a_scheme_change(project, sparse_document, lead):
    premarking.premark_document(sparse_document, ignore_progress)
    split = Rewording(1, 2, ("master", "baker"))
    correct_text(document=sparse_document, correction=split, seen=sparse_document.tokens_digest, author=None)
    scheme = add_scheme(project=project, language="en", name="ours", scheme=build_document(TOKENS).scheme)
    move_document(sparse_document, scheme)
    draft = replace(build_attribute_draft(scheme.scheme.rules.level, 0), name="kind")
    apply_change(scheme, AttributeChange(scheme.digest, 0, draft, apply=True))
    premarking.undo_premarking(sparse_document, lead)
    [mention] = load_document(sparse_document.annotations.get()).mentions
    assert (mention.span, mention.values["kind"]) == (((5, 6),), "pronoun")


def test_an_imported_corpus_keeps_its_statistics(project):
    def get_figures():
        scope = AnalysisScope(project)
        across = build_cross_lingual_metrics(LanguageComparison(scope, "en", "de"))
        counts = build_statistics_metrics(Statistics(scope)).languages["en"]
        return counts.suggested_pronouns, counts.pronouns, counts.types_per_1000, across.insertions

    # The corpus marks neither "I", which the pipeline is certain of, nor the pleonastic "It".
    content = build_english_document()
    tokens = replace(content.tokens, words=["I" if word == "We" else word for word in content.tokens.words])
    markables = [markable for markable in content.markables if markable.start not in (4, 11)]
    source = add_document(project, replace(content, tokens=tokens, markables=markables))
    target = add_document(project, build_german_document())
    store_sentence_groups(source, target, GROUPS)
    store_links(get_or_create_pair(source, target))
    _, *published = get_figures()
    premarking.premark_document(source, ignore_progress)
    assert get_figures() == (2, *published)
    start = source.annotations.get()
    confirmed = replace(load_document(start).pronouns[0], origins={"type": "accepted"})
    revise_annotation(annotation=start, author=None, new_states=lambda _: {confirmed.key: confirmed})
    assert get_figures()[:2] == (1, 4)


def test_the_command_adds_nothing_the_second_time(sparse_document, capsys):
    for _ in range(2):
        call_command("premark", "--project", "Talks")
    assert [line.partition("added ")[2] for line in capsys.readouterr().out.splitlines()] == [
        "1 pronoun and 1 noun phrase",
        "0 pronouns and 0 noun phrases",
    ]


def test_an_edit_made_while_parsing_is_not_overwritten(sparse_document, monkeypatch):
    start, premark = sparse_document.annotations.get(), premarking.premark

    def edit_then_premark(document, progress):
        add_baker(start)
        return premark(document, progress)

    monkeypatch.setattr(premarking, "premark", edit_then_premark)
    with pytest.raises(InputError, match="changed meanwhile"):
        premarking.premark_document(sparse_document, ignore_progress)
    assert load_mention_texts(start) == ["baker", "she"]


def test_a_correction_made_while_parsing_leaves_no_stale_markable(sparse_document, monkeypatch):
    premark, split = premarking.premark, Rewording(7, 8, ("!", "!"))

    def correct_then_premark(document, progress):
        correct_text(
            document=sparse_document, correction=split, seen=sparse_document.tokens_digest, author=None
        )
        return premark(document, progress)

    monkeypatch.setattr(premarking, "premark", correct_then_premark)
    with pytest.raises(InputError, match="changed meanwhile"):
        premarking.premark_document(sparse_document, ignore_progress)
    assert load_mention_texts(sparse_document.annotations.get()) == ["she"]


def test_a_language_without_rules_is_named(project):
    add_document(project, build_document(TOKENS, language="nl"))
    with pytest.raises(CommandError, match="no rules for Dutch"):
        call_command("premark", "--project", "Talks")
