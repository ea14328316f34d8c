"""Training the models of assisted mode in the worker."""

import hashlib
from zlib import crc32

import msgspec
from django.db import transaction

from annotator.annotations.models import Annotation
from annotator.annotations.services.store import load_document
from annotator.assist.models import MODEL_FORMAT, StoredModel
from annotator.assist.selectors import find_training_annotations, get_token_digests
from annotator.projects.models import Project
from annotator.texts.models import Document

FOLD_COUNT = 5


def retrain_stale_models() -> None:
    """Retrain each model of the assisted projects whose training annotations have changed."""
    for project in Project.objects.filter(assisted=True):
        documents = Document.objects.filter(text__project=project)
        for language in set(documents.values_list("language", flat=True)):
            _train_models(project, language, find_training_annotations(documents.filter(language=language)))


def _train_models(project: Project, language: str, annotations: list[Annotation]) -> None:
    inputs = [
        (annotation.pk, annotation.version, annotation.document.tokens_digest, annotation.scheme.definition)
        for annotation in annotations
    ]
    key = hashlib.sha256(repr((MODEL_FORMAT, inputs)).encode()).hexdigest()
    stored_models = project.assist_models.filter(language=language)
    if stored_models.filter(key=key).exists() or not (annotations or stored_models.exists()):
        return
    # Imported here because scikit-learn is slow to load.
    from corpus.assist.training import MAX_TRAINING_EXAMPLES, TrainingExamples, extract_examples, train_model

    examples: dict[Document, TrainingExamples] = {}
    link_count = 0
    for annotation in annotations:
        if link_count < MAX_TRAINING_EXAMPLES:
            examples[annotation.document] = document_examples = extract_examples(load_document(annotation))
            link_count += len(document_examples.links)
    # One model from all documents, and one per fold that holds that fold out.
    folds = {document: crc32(document.tokens_digest.encode()) % FOLD_COUNT for document in examples}
    digests = get_token_digests(examples)
    rows = []
    for held_out_fold in {None, *folds.values()}:
        if documents := [document for document, fold in folds.items() if fold != held_out_fold]:
            row = StoredModel(project=project, language=language, format=MODEL_FORMAT, key=key)
            row.learned_from = [
                [document.pk, digest] for document in documents for digest in digests[document.pk]
            ]
            row.content = msgspec.msgpack.encode(train_model([examples[document] for document in documents]))
            rows.append(row)
    with transaction.atomic():
        stored_models.delete()
        StoredModel.objects.bulk_create(rows)
