"""Loading, storing and copying whole annotations."""

from collections.abc import Iterable, Set

import msgspec
from django.db import connection, transaction
from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.annotations.choices import Baseline
from annotator.annotations.flags import FLAG_COLUMNS, FlagCalculator
from annotator.annotations.models import Annotation, Kind, StoredMarkable
from annotator.annotations.selectors.lookups import find_annotation
from annotator.annotations.services.coverage import compute_coverage, load_coverage, save_coverage
from annotator.projects.models import Project
from annotator.projects.services import store_scheme
from annotator.site.bulk import insert_plain_rows
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.texts.services import create_document
from corpus import document as corpus
from corpus.labelled import is_labelled
from corpus.markable import DECISIONS, Key, Markable
from corpus.scheme import Scheme

DELETED = "null"

_markables_decoder = msgspec.json.Decoder(list[Markable])


def encode_state(markable: Markable | None) -> str:
    return msgspec.json.encode(markable).decode()


def reload_annotation(annotation: Annotation) -> Annotation:
    """Return a fresh instance, with its scheme, document, project and annotator."""
    if current := find_annotation(annotation.pk):
        return current
    raise Annotation.DoesNotExist(f"annotation {annotation.pk} has been deleted")


def load_markables(annotation: Annotation) -> list[Markable]:
    return _load_states(annotation.markables.exclude(level=DECISIONS))


def load_level(annotation: Annotation, level: str) -> list[Markable]:
    return _load_states(annotation.markables.filter(level=level))


def load_decisions(gold: Annotation) -> list[Markable]:
    return load_level(gold, DECISIONS)


def load_linking_markables(annotation: Annotation, targets: Set[Key]) -> list[Markable]:
    """Return the markables that point to any of `targets`."""
    names = annotation.scheme.scheme.pointer_names
    return [
        markable
        for markable in _load_states(annotation.markables.filter(has_pointer=True))
        if any(not targets.isdisjoint(markable.get_targets(name)) for name in names)
    ]


def _load_states(rows: QuerySet[StoredMarkable]) -> list[Markable]:
    states = rows.exclude(state=DELETED).order_by("pk").values_list("state", flat=True)
    return _markables_decoder.decode(f"[{','.join(states)}]")


def load_document(annotation: Annotation, *, with_source: bool = False) -> corpus.Document:
    """Return the annotation as a `corpus` document. Only an export in its own format needs the source."""
    content = corpus.Document(
        name=annotation.document.text.name,
        language=annotation.document.language,
        tokens=load_tokens(annotation.document),
        scheme=annotation.scheme.scheme,
        markables=load_markables(annotation),
        source=bytes(annotation.source.content) if with_source and annotation.source else b"",
    )
    # A lead may have corrected the text or changed the scheme since the caller read the annotation.
    queryset = Annotation.objects.filter(pk=annotation.pk)
    basis = queryset.values_list("document__tokens_digest", "scheme__definition").first()
    if basis in (None, (annotation.document.tokens_digest, annotation.scheme.definition)):
        return content
    return load_document(queryset.get(), with_source=with_source)


def count_progress(markables: Iterable[Markable], scheme: Scheme, tokens: corpus.Tokens) -> tuple[int, int]:
    """Return the number of pronouns among `markables`, and the number of complete ones."""
    rules = scheme.rules
    mentions = (
        (markable, tokens.get_form(markable.span)) for markable in markables if markable.level == scheme.level
    )
    pronouns = [(mention, form) for mention, form in mentions if rules.is_pronoun(mention, form)]
    return len(pronouns), sum(not rules.get_missing_names(pronoun, form) for pronoun, form in pronouns)


class PreparedRows:
    """A document's markables as rows. Build it before the transaction, to hold SQLite's write lock less."""

    def __init__(self, content: corpus.Document) -> None:
        self.progress = count_progress(content.markables, content.scheme, content.tokens)
        self.is_labelled = is_labelled(content)
        self.coverage = compute_coverage(
            markable for markable in content.markables if markable.level == content.scheme.level
        )
        flag_calculator = FlagCalculator(content.scheme)
        self.rows = [
            (markable.level, markable.id, encode_state(markable), *flag_calculator.compute_flags(markable))
            for markable in content.markables
        ]


@transaction.atomic
def add_document(
    project: Project, content: corpus.Document, *, has_work: bool = True, prepared: PreparedRows | None = None
) -> Document:
    """Store a new document, with its markables as the starting point."""
    document = create_document(
        project=project, name=content.name, language=content.language, tokens=content.tokens
    )
    write_annotation(Annotation(document=document, kind=Kind.START, has_work=has_work), content, prepared)
    return document


@transaction.atomic
def write_annotation(
    annotation: Annotation,
    content: corpus.Document,
    prepared: PreparedRows | None = None,
    *,
    baseline: Baseline = Baseline.WHOLE,
) -> None:
    """Save an annotation with this content. The caller makes sure that no work is replaced.

    A starting point is whole only if `content` is also a labelled corpus.
    """
    document = annotation.document
    annotation.scheme = store_scheme(document.text.project, document.language, content.scheme)
    annotation.source = document.sources.create(content=content.source) if content.source else None
    # The project may annotate another level than the file names, or have given it other roles.
    scheme = annotation.scheme.scheme
    if prepared is None or scheme.rules.level != content.scheme.rules.level:
        prepared = PreparedRows(replace(content, scheme=scheme))
    annotation.pronoun_count, annotation.complete_count = prepared.progress
    annotation.markable_count = len(prepared.rows)
    is_unlabelled_start = annotation.kind == Kind.START and not prepared.is_labelled
    annotation.baseline = Baseline.PARTIAL if is_unlabelled_start else baseline
    _save_without_markables(annotation)
    save_coverage(annotation, prepared.coverage)
    shared_values = (annotation.pk, str(annotation.base_version), "", 0)
    rows = (shared_values + row for row in prepared.rows)
    columns = [
        "annotation_id",
        "revision",
        "initial",
        "version",
        "level",
        "markable_id",
        "state",
        *FLAG_COLUMNS,
    ]
    insert_plain_rows(StoredMarkable._meta.db_table, columns, rows)


def get_or_create_annotation(document: Document, user: User) -> Annotation:
    """Return the user's annotation, which is created as a copy of the starting point if there is none."""
    user_annotations = document.annotations.filter(annotator=user).select_related("scheme", "annotator")
    if annotation := user_annotations.first():
        return annotation
    with transaction.atomic():
        start = document.annotations.select_for_update().get(kind=Kind.START)
        saw_gold = document.gold_views.filter(user=user).exists()
        return user_annotations.first() or copy_annotation(
            start, Annotation(document=document, kind=Kind.PERSON, annotator=user, saw_gold=saw_gold)
        )


@transaction.atomic
def refresh_copies(document: Document) -> None:
    """Copy the changed starting point again into the annotations that hold no work yet."""
    start = document.annotations.select_for_update().get(kind=Kind.START)
    for untouched in document.annotations.select_for_update().filter(kind=Kind.PERSON, has_work=False):
        copy_annotation(start, untouched)


@transaction.atomic
def copy_annotation(original: Annotation, copy: Annotation) -> Annotation:
    """Save `copy` with the markables of `original`, whose row lock the caller's transaction holds."""
    copy.scheme_id, copy.source_id = original.scheme_id, original.source_id
    copy.pronoun_count, copy.complete_count = original.pronoun_count, original.complete_count
    copy.markable_count, copy.copied_version = original.markable_count, original.version
    if copy.kind == Kind.PERSON and original.kind == Kind.START:
        copy.baseline = Baseline.COPY
    _save_without_markables(copy)
    save_coverage(copy, load_coverage(original))
    # The ORM cannot copy rows inside the database, and opening a long document waits for this.
    table, flag_columns = StoredMarkable._meta.db_table, ", ".join(FLAG_COLUMNS)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table}"
            f" (annotation_id, level, markable_id, state, initial, revision, version, {flag_columns})"
            f" SELECT %s, level, markable_id, state, '', %s, 0, {flag_columns} FROM {table}"
            " WHERE annotation_id = %s AND state <> %s ORDER BY id",
            [copy.pk, str(copy.base_version), original.pk, DELETED],
        )
    return copy


def _save_without_markables(annotation: Annotation) -> None:
    if annotation.pk:
        annotation.markables.all().delete()
        annotation.base_version = annotation.version = annotation.version + 1
    annotation.is_modified = False
    annotation.save()
