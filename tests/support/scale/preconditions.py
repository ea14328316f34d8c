"""Preconditions of writes. Each function may change the database and `ids`, and returns the request body."""

from io import BytesIO
from typing import Any

import msgspec
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.alignments.models import OwnWordLinks, SentenceGroup
from annotator.alignments.services.store import get_or_create_pair
from annotator.analysis.selectors.concordance import SearchResults
from annotator.analysis.selectors.scope import AnalysisScope
from annotator.analysis.services import relabelling
from annotator.annotations.models import Annotation, Kind, StoredEdit
from annotator.annotations.services.edits import Step
from annotator.annotations.services.rebase import get_base_digest
from annotator.annotations.services.store import load_document
from annotator.assignments.models import Assignment
from annotator.bin.services import move_to_trash
from annotator.exchange.joining import separate_document
from annotator.jobs.models import Job, JobState
from annotator.projects.models import Project, ProjectScheme
from annotator.review.services.gold import start_gold
from annotator.schemes.forms.attributes import AttributeForm
from annotator.texts.models import Document, Text
from annotator.translation.models import Suite, System
from annotator.translation.selectors.systems import load_output, load_text
from annotator.translation.services.suite_files import export_suite
from corpus.analysis.search import SearchQuery
from corpus.edit import Change, Edit
from corpus.formats import mmax2
from corpus.formats.files import write_zip
from corpus.formats.moses import format_links
from corpus.role_assignment import get_assignment
from corpus.scheme_changes.editing import build_attribute_draft
from corpus.translation.categories import QUOTAS
from corpus.translation.suite import write_suite

Ids = dict[str, Any]
Body = dict[str, Any]

PASSWORD = "seven quiet herons"
NEW_PASSWORD = {"new_password1": f"{PASSWORD} again", "new_password2": f"{PASSWORD} again"}
NEW_LABEL = ("type", "event")


def _get_project(ids: Ids) -> Project:
    return Project.objects.get(pk=ids["project_id"])


def _get_document(ids: Ids) -> Document:
    return Document.objects.get(pk=ids["document_id"])


def _get_lead(ids: Ids) -> User:
    return User.objects.get(username=ids["lead"])


def set_lead_password(ids: Ids) -> Body:
    lead = _get_lead(ids)
    lead.set_password(PASSWORD)
    lead.save()
    return {"username": lead.username, "password": PASSWORD, "old_password": PASSWORD} | NEW_PASSWORD


def set_admin_password(ids: Ids) -> Body:
    return set_lead_password(ids | {"lead": ids["admin"]})


def build_edit(ids: Ids) -> Body:
    Annotation.objects.filter(pk=ids["annotation_id"]).update(finished_at=None)
    annotation = Annotation.objects.get(pk=ids["annotation_id"])
    pronoun = load_document(annotation).pronouns[0]
    seen = annotation.markables.get(level=pronoun.level, markable_id=pronoun.id).revision
    change = Change(id=pronoun.id, seen=seen, state=replace(pronoun, comment="timed"))
    body: Body = msgspec.to_builtins(
        Edit(id="timed-edit", changes=[change], made_on=get_base_digest(annotation))
    )
    return body


def build_queued_states(ids: Ids) -> Body:
    annotation = Annotation.objects.get(pk=ids["annotation_id"])
    states = msgspec.to_builtins(load_document(annotation).pronouns[:20])
    return {"digest": get_base_digest(annotation), "states": states}


def delete_annotation(ids: Ids) -> Body:
    Annotation.objects.filter(pk=ids["annotation_id"]).delete()
    return {}


def delete_gold(ids: Ids) -> Body:
    Annotation.objects.filter(pk=ids["gold_id"]).delete()
    return {
        "sources": list(_get_document(ids).annotations.exclude(annotator=None).values_list("pk", flat=True))
    }


def create_decided_gold(ids: Ids) -> Body:
    for document in Document.objects.filter(text=ids["text_id"]):
        document.annotations.filter(kind=Kind.GOLD).delete()
        # The starting point has no flags, which would wait for a decision.
        start_gold(document, [document.annotations.get(kind=Kind.START)])
    return {"training": "on"}


def fail_job(ids: Ids) -> Body:
    Job.objects.filter(pk=ids["job_id"]).update(state=JobState.FAILED)
    return {}


def delete_assignments(ids: Ids) -> Body:
    Assignment.objects.filter(document__text__project=ids["project_id"]).delete()
    members = list(_get_project(ids).memberships.values_list("pk", flat=True))
    return {"project": ids["project_id"], "members": members, "percent_twice": 30}


def select_all_documents(ids: Ids) -> Body:
    documents = Document.objects.filter(text__project=ids["project_id"]).values_list("pk", flat=True)
    assignment = {"project": ids["project_id"], "member": ids["membership_id"], "rank": "primary"}
    return assignment | {"documents": list(documents)}


def select_all_texts(ids: Ids) -> Body:
    return {"name": "talk", "texts": list(_get_project(ids).texts.values_list("pk", flat=True))}


def trash_text(ids: Ids) -> Body:
    ids["entry_id"] = move_to_trash(Text.objects.get(pk=ids["text_id"]), _get_lead(ids)).pk
    return {}


def trash_project(ids: Ids) -> Body:
    ids["entry_id"] = move_to_trash(_get_project(ids), _get_lead(ids)).pk
    return {}


def split_token(ids: Ids) -> Body:
    """The first word is split, so every position moves."""
    correction = {"type": "words", "start": 0, "end": 1, "words": ["Good", "ly"]}
    return {"seen": _get_document(ids).tokens_digest, "correction": correction}


def split_token_on_page(ids: Ids) -> Body:
    return {"seen": _get_document(ids).tokens_digest, "token": 0, "action": "reword", "words": "Good ly"}


def build_word_link(ids: Ids) -> Body:
    pair = get_or_create_pair(_get_document(ids), Document.objects.get(pk=ids["target_id"]))
    seen = pair.source.tokens_digest[:12] + pair.target.tokens_digest[:12]
    return {"word": 1, "links": [2], "tokens": seen}


def build_moses_links(ids: Ids) -> Body:
    pair = get_or_create_pair(_get_document(ids), Document.objects.get(pk=ids["target_id"]))
    lines = b"".join(b"0-0\n" if group.group.is_matched else b"" for group in pair.groups.all())
    return {"first": "source", "links": SimpleUploadedFile("links.txt", lines)}


def delete_word_links(ids: Ids) -> Body:
    SentenceGroup.objects.filter(pair__source__text=ids["text_id"]).update(links="")
    OwnWordLinks.objects.filter(pair__source__text=ids["text_id"]).delete()
    return {}


def build_mmax_zip(ids: Ids) -> Body:
    document = replace(load_document(Annotation.objects.get(pk=ids["annotation_id"])), name="new")
    write_zip(archive := BytesIO(), mmax2.write_documents([document]))
    return {name: SimpleUploadedFile("new.zip", archive.getvalue()) for name in ("archive", "file")}


def build_raw_text(ids: Ids) -> Body:
    tokens = load_document(Annotation.objects.get(pk=ids["annotation_id"])).tokens
    text = "\n".join(tokens.text((sentence,)) for sentence in tokens.sentences)
    uploaded = {"files": [SimpleUploadedFile("new.txt", text.encode())], "languages": ["en"]}
    return uploaded | {"name": "new", "language_0": "en", "text_0": text}


def select_spare_scheme(ids: Ids) -> Body:
    ids["scheme_id"] = ids["spare_scheme_id"]
    return {}


def build_level_change(ids: Ids) -> Body:
    select_spare_scheme(ids)
    digest = ProjectScheme.objects.get(pk=ids["scheme_id"]).digest
    return {"level": "sentence", "seen": digest, "apply": True}


def build_level_change_form(ids: Ids) -> Body:
    change = build_level_change(ids)
    return {"level": change["level"], "previewed": change["seen"], "step": "apply"}


def build_role_change(ids: Ids) -> Body:
    """The last attribute loses its roles."""
    select_spare_scheme(ids)
    stored_scheme = ProjectScheme.objects.get(pk=ids["scheme_id"])
    assignment = get_assignment(stored_scheme.scheme.rules.level)
    roles = msgspec.to_builtins(
        replace(assignment, attributes=dict(list(assignment.attributes.items())[:-1]))
    )
    return {"seen": stored_scheme.digest, "roles": roles, "apply": True}


def build_separation(ids: Ids) -> Body:
    # A corrected alignment would prevent it.
    SentenceGroup.objects.filter(pair__source__text=ids["text_id"]).update(fixed=False)
    OwnWordLinks.objects.filter(pair__source__text=ids["text_id"]).delete()
    return {"document": ids["target_id"], "name": "separated"}


def separate_translation(ids: Ids) -> Body:
    build_separation(ids)
    translation = separate_document(Document.objects.get(pk=ids["target_id"]), "separated")
    return {"text": ids["text_id"], "translation": translation.pk}


def build_document_move(ids: Ids) -> Body:
    """For the page and the API."""
    move = {"target": ids["spare_scheme_id"], "documents": [ids["document_id"]]}
    return move | {"apply": True, "seen": ids["digests"]}


def build_project_move(ids: Ids) -> Body:
    documents = Document.objects.filter(annotations__scheme=ids["scheme_id"]).distinct()
    return build_document_move(ids) | {"documents": list(documents.values_list("pk", flat=True))}


def _make_scheme_editable(ids: Ids) -> ProjectScheme:
    """Return the scheme of every English document, renamed so that it no longer counts as built in."""
    ProjectScheme.objects.filter(pk=ids["scheme_id"]).update(name="ours")
    return ProjectScheme.objects.get(pk=ids["scheme_id"])


def build_value_rename(ids: Ids) -> Body:
    stored_scheme = _make_scheme_editable(ids)
    draft = build_attribute_draft(stored_scheme.scheme.rules.level, ids["at"])
    values = [*draft.values[:-1], replace(draft.values[-1], name="renamed")]
    attribute = msgspec.to_builtins(replace(draft, values=values))
    return {"seen": stored_scheme.digest, "at": ids["at"], "attribute": attribute, "apply": True}


def build_value_rename_form(ids: Ids) -> Body:
    stored_scheme = _make_scheme_editable(ids)
    level = stored_scheme.scheme.rules.level
    form = AttributeForm(None, level=level, attribute_index=ids["at"])
    initial_values = {field.html_name: field.value() for row_form in (form, *form.rows) for field in row_form}
    renamed = {f"value{len(form.old.values) - 1}-name": "renamed"}
    seen = {"seen": f"{stored_scheme.digest} {level.name}", "previewed": stored_scheme.digest}
    return {name: value for name, value in initial_values.items() if value} | renamed | seen


def build_new_attribute(ids: Ids) -> Body:
    stored_scheme = _make_scheme_editable(ids)
    seen = {"seen": f"{stored_scheme.digest} {stored_scheme.scheme.level}", "previewed": stored_scheme.digest}
    return seen | {"name": "note", "kind": "freetext"}


def _plan_relabelling(ids: Ids) -> relabelling.RelabellingPlan:
    # Unfinished gold is not relabelled.
    Annotation.objects.filter(document__text=ids["text_id"], kind=Kind.GOLD).update(
        finished_at=timezone.now()
    )
    results = SearchResults(
        AnalysisScope(_get_project(ids), text=Text.objects.get(pk=ids["text_id"]).name),
        SearchQuery(words="it"),
    )
    return relabelling.plan_relabelling(results, None, NEW_LABEL, begin_gold=False)


def preview_relabelling(ids: Ids) -> Body:
    """Every "it" of one text."""
    ids["text_name"] = Text.objects.get(pk=ids["text_id"]).name
    return {"new_label": "=".join(NEW_LABEL), "confirmed": _plan_relabelling(ids).digest}


def apply_relabelling(ids: Ids) -> Body:
    ids["relabelling_id"] = relabelling.apply_relabelling(
        _get_project(ids), _plan_relabelling(ids), _get_lead(ids)
    ).pk
    return {}


def add_practice_edits(ids: Ids) -> Body:
    """The annotator is a trainee who has answered every pronoun, each with an edit."""
    annotation = Annotation.objects.get(pk=ids["annotation_id"])
    Text.objects.filter(pk=ids["text_id"]).update(training=True)
    Annotation.objects.filter(pk=ids["gold_id"]).update(finished_at=timezone.now())
    annotation.adjudications.clear()
    start = load_document(annotation.document.annotations.get(kind=Kind.START))
    StoredEdit.objects.bulk_create(
        StoredEdit(
            annotation=annotation,
            client_id=pronoun.id,
            version=version,
            steps=msgspec.json.encode([Step(*pronoun.key, start.by_key[pronoun.key], pronoun)]).decode(),
        )
        for version, pronoun in enumerate(load_document(annotation).pronouns, annotation.version + 1)
    )
    return {}


def build_aligned_system(ids: Ids) -> Body:
    system = System.objects.get(pk=ids["system_id"])
    links = "".join(f"{format_links(line)}\n" for line in load_output(system).translation.links)
    files = {"text": load_text(system), "links": links}
    fields = {"document": ids["document_id"], "language": "fr", "name": "new", "counting": "words"}
    return fields | {name: SimpleUploadedFile(name, text.encode()) for name, text in files.items()}


def build_quotas(ids: Ids) -> Body:
    return {"seed": 2, **QUOTAS}


def build_suite_file(ids: Ids) -> Body:
    file = SimpleUploadedFile("suite.json", write_suite(export_suite(Suite.objects.get(pk=ids["suite_id"]))))
    return {"upload": "", "upload-name": "new", "upload-file": file}


def select_draft_suite(ids: Ids) -> Body:
    ids["suite_id"] = ids["draft_suite_id"]
    return {}
