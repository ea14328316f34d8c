import html
import re

import msgspec
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from annotator.accounts.models import User
from annotator.annotations.services.store import add_document
from annotator.bin.services import delete_permanently, move_to_trash, restore_entry
from annotator.demo.services import add_demo
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.texts.models import DocumentTokens
from annotator.translation.models import Case, Item, ItemStatus, Judgement, Suite
from annotator.translation.presenters.comparison import build_summary_table, build_test_table
from annotator.translation.presenters.scores import build_score_table
from annotator.translation.selectors.comparison import ALL_CATEGORIES, SystemComparison
from annotator.translation.selectors.scores import get_project_scores
from annotator.translation.selectors.suites import decode_item
from annotator.translation.services import suites
from annotator.translation.services.judgements import save_judgement
from annotator.translation.services.suite_files import export_suite, import_suite
from corpus.errors import InputError
from corpus.translation.categories import QUOTAS
from tests.support import mt_fixtures
from tests.support.builders import build_document, build_pronoun, build_tokens, run_jobs
from tests.support.mt_systems import add_reference, create_draft_suite, create_system

pytestmark = pytest.mark.slow


def get_drawn_categories(suite):
    return list(suite.get_active_items().filter(standing=ItemStatus.DRAWN).values_list("category", flat=True))


def get_correct_counts(suite, *, judged=False):
    comparison = SystemComparison(suite)
    return {
        name: comparison.get_proportion(name, ALL_CATEGORIES, judged=judged)[:2]
        for name in comparison.systems
    }


def correct_tokens(document, sentences):
    tokens = build_tokens(*sentences)
    DocumentTokens.objects.filter(document=document).update(content=msgspec.json.encode(tokens).decode())
    document.tokens_digest, document.sentence_count = str(hash(tuple(sentences))), len(sentences)
    document.save()


def test_a_lead_draws_reviews_and_freezes(client_of, lead, project, source):
    client = client_of(lead)
    fields = {"name": "Mine", "language": "fr", "seed": 3} | QUOTAS | {"you-generic": 0}
    client.post(reverse("mt-new-suite", args=[project.pk]), fields)
    run_jobs()
    suite = Suite.objects.get()
    assert get_drawn_categories(suite) == ["it-inter-subject", "it-pleonastic", "they-intra"]
    it, rains, _, _ = suite.get_active_items()
    client.post(reverse("mt-item", args=[suite.pk, it.pk]), {"category": "group", "head": ["0-2", "0-3"]})
    client.post(reverse("mt-item", args=[suite.pk, rains.pk]), {"action": "reject"})
    client.post(reverse("mt-draw", args=[suite.pk]), {"seed": 4} | QUOTAS)
    client.post(reverse("mt-freeze", args=[suite.pk]))
    assert get_drawn_categories(suite) == ["group", "you-generic", "they-intra"]
    assert decode_item(suite.get_active_items()[0]).heads == [(0, 2), (0, 3)]
    page = client.post(reverse("mt-item", args=[suite.pk, it.pk]), {"action": "reject"}, follow=True)
    assert "The suite is frozen" in page.text
    assert len(get_drawn_categories(suite)) == 3


def test_a_rejected_pronoun_is_replaced_by_one_with_the_same_translation(project):
    """With a quota of two, "il" and "ça" get one item each."""
    rains = [build_pronoun(index + 1, 3 * index, type="pleonastic") for index in range(8)]
    source = add_document(project, build_document(build_tokens(*["It rains ."] * 8), rains))
    add_reference(source, "fr", ["Il:0 pleut .", "Ça:0 pleut ."] * 4)
    suite = create_draft_suite(source)
    suites.resample_suite(suite, quotas={"it-pleonastic": 2}, seed=1)
    for _ in range(3):
        items = suite.get_active_items().filter(standing=ItemStatus.DRAWN)
        assert sorted(decode_item(item).pronoun[0] % 2 for item in items) == [0, 1]
        suites.set_rejected(suite, items[0], rejected=True)
    suites.delete_suite(suite)
    assert not Item.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_suites_of_the_first_release_open_from_a_database_and_a_backup(suite, source, tmp_path):
    create_draft_suite(source, name="Under review")
    before = list(Item.objects.values())
    assert [row["expected"] for row in before] == ["il", "il", "on", "elles"] * 2
    call_command("migrate", "translation", "0001")
    call_command("backup", tmp_path / "old.zip")
    call_command("migrate")
    assert list(Item.objects.values()) == before
    call_command("restore", tmp_path / "old.zip", "--replace")
    assert list(Item.objects.values()) == before


@pytest.mark.parametrize(
    ("category", "heads"), [("you-plural", [(0, 3)]), ("group", []), ("group", [(2, 0)]), ("nothing", [])]
)
def test_an_invalid_correction_is_rejected(source, category, heads):
    suite = create_draft_suite(source)
    with pytest.raises(InputError):
        suites.correct_item(suite, suite.get_active_items()[0], category=category, heads=heads)


def test_the_file_carries_accepted_translations_to_another_project(client_of, lead, suite):
    assert get_correct_counts(suite) == {"Alpha": (3, 4), "Beta": (1, 4)}
    save_judgement(suite, Case.objects.get(wording="elle | bicyclette"), lead, ["correct"])
    content = client_of(lead).get(reverse("mt-suite-file", args=[suite.pk])).getvalue()
    other_project = Project.objects.create(name="Other")
    other_project.memberships.create(user=lead, role="lead")

    def post_file(name=""):
        fields = {"upload": "", "upload-name": name, "upload-file": SimpleUploadedFile("s.json", content)}
        return client_of(lead).post(reverse("mt-new-suite", args=[other_project.pk]), fields)

    def upload():
        job = post_file()
        run_jobs()
        return client_of(lead).get(job.url)

    assert "s.json: the project has no English text with the words of" in upload().text
    source = add_document(
        other_project, msgspec.structs.replace(mt_fixtures.build_english_document(), name="renamed")
    )
    upload()
    create_system(source, "Later", mt_fixtures.OTHER_WORDS)
    copy = other_project.suites.get()
    assert (get_correct_counts(copy), get_correct_counts(copy, judged=True)) == (
        {"Later": (3, 4)},
        {"Later": (4, 4)},
    )
    assert "already has a suite called Suite" in post_file("Suite").text
    assert "4 pronouns of Suite-2" in upload().text


def test_corrected_tokens_leave_metrics_correct_or_marked(client_of, lead, project, source, suite):
    correct_tokens(source, ["Well , I have a bicycle .", *mt_fixtures.SOURCE[1:]])
    create_system(source, "Shifted", mt_fixtures.replace_reference_lines(line0="J' ai un:5 vélo:5 ."))
    correct_tokens(source, [*mt_fixtures.SOURCE[:2], "He rains .", *mt_fixtures.SOURCE[3:]])
    create_system(source, "Reworded", mt_fixtures.REFERENCE)
    assert get_correct_counts(suite) == {
        "Alpha": (3, 4),
        "Beta": (1, 4),
        "Reworded": (3, 3),
        "Shifted": (4, 4),
    }
    page = client_of(lead).get(suite.get_absolute_url()).text
    assert "earlier wording of bicycle" in page
    assert "In 1 case the system is out of date" in page
    correct_tokens(source, ["I have it bicycle .", *mt_fixtures.SOURCE[1:]])
    scores = get_project_scores(project)
    assert not build_score_table(scores).rows
    assert all("out of date" in reason for reason in scores.unscored.values())


def test_a_deleted_text_leaves_the_suite_and_takes_everything_with_it(client_of, lead, first, source, suite):
    get_correct_counts(suite)
    case = Case.objects.get(wording="elle | bicyclette")
    save_judgement(suite, case, first, ["correct"])
    entry = move_to_trash(source.text, lead)
    assert (
        "4 of the suite's 4 pronouns are in deleted texts"
        in client_of(lead).get(suite.get_absolute_url()).text
    )
    assert client_of(first).get(reverse("mt-case", args=[suite.pk, "judging", case.key])).status_code == 404
    restore_entry(entry)
    assert get_correct_counts(suite, judged=True) == {"Alpha": (4, 4), "Beta": (2, 4)}
    delete_permanently(move_to_trash(source.text, lead))
    assert not Judgement.objects.exists()
    assert [model for model in apps.get_app_config("translation").get_models() if model.objects.exists()] == [
        Suite
    ]
    delete_permanently(move_to_trash(suite.project, lead))
    assert not Suite.objects.exists()


def test_deleting_a_suite_takes_its_judgements_and_leaves_the_rest(client_of, lead, source, suite):
    suites.freeze_suite(other_suite := create_draft_suite(source, name="Other"))
    for frozen_suite in (suite, other_suite):
        get_correct_counts(frozen_suite)
        case = Case.objects.get(item__text__suite=frozen_suite, wording="elle | bicyclette")
        save_judgement(frozen_suite, case, lead, ["correct"])
    client_of(lead).post(reverse("mt-delete-suite", args=[suite.pk]))
    assert (Suite.objects.get(), Judgement.objects.count()) == (other_suite, 1)
    assert get_correct_counts(other_suite, judged=True) == {"Alpha": (4, 4), "Beta": (2, 4)}


def test_each_metric_links_to_its_sentences(client_of, lead, suite):
    comparison = SystemComparison(suite)
    row = next(
        row for row in build_summary_table(comparison, judged=False).rows if row[0].text == "they, intra"
    )
    assert [cell.text for cell in row[1:]] == ["1", "1 · 100% (21–100)", "0 · 0% (0–79)"]
    page = client_of(lead).get(row[3].url).text
    assert '<mark class="pronoun">ils</mark>' in page
    assert "bicyclette" not in page
    (test,) = build_test_table(comparison, ALL_CATEGORIES, judged=False).rows
    assert [cell.value for cell in test] == ["Alpha", "Beta", 4, 2, 0, 0.5, 0.5]
    assert client_of(lead).get(test[3].url).text.count('class="card item"') == 2


def test_every_page_of_the_demo_opens_without_a_job(db, client_of):
    add_demo()
    client = client_of(User.objects.get(username="lead"))
    pending_urls, visited = [reverse("mt", args=[Project.objects.get().pk])], set()
    while pending_urls:
        url = pending_urls.pop()
        path, _, query = url.partition("?")
        kind = re.sub(r"[0-9a-f]{32}", "", path), tuple(re.findall(r"download=.*|\w+=", query))
        if kind not in visited:
            visited.add(kind)
            response = client.get(url)
            assert response.status_code == 200, url
            links = (
                [] if response.streaming else map(html.unescape, re.findall(r'href="([^"#]+)', response.text))
            )
            pending_urls += [
                path + link if link[0] == "?" else link for link in links if link[0] == "?" or "/mt/" in link
            ]
    assert len(visited) > 25
    assert not Job.objects.exists()


def test_an_empty_accepted_wording_in_a_file_accepts_no_untranslated_pronoun(project, source, suite):
    exported = export_suite(suite)
    for item in exported.texts[0].items:
        item.accepted.append("")
    copy = import_suite(project, exported, file="s.json", name="Copy")
    create_system(source, "Silent", ["Non:1 ."] * len(mt_fixtures.SOURCE))
    assert get_correct_counts(copy, judged=True)["Silent"] == (0, 4)
