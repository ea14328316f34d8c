"""Storing and deleting systems' translations."""

import msgspec
from django.db import IntegrityError, transaction

from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.translation.models import System, SystemContent
from corpus.errors import InputError
from corpus.names import validate_name
from corpus.progress import Progress, ignore_progress
from corpus.translation.outputs import FileLines, LinkUnit, read_output
from corpus.translation.parallel import Sentences, SystemOutput, get_sentences
from corpus.translation.rebase import rebase_output


def add_system(
    *,
    document: Document,
    language: str,
    name: str,
    text: FileLines,
    links: FileLines | None = None,
    counting: LinkUnit = "",
    source: Sentences | None = None,
    description: str = "",
    progress: Progress = ignore_progress,
) -> System:
    """Store a translation of `document`, which is the source. Without `links`, call it from a job.

    `source` is the document as the system was given it, if that had other tokens or sentences.
    """
    name = validate_system_name(document, language, name)
    current_source = get_sentences(load_tokens(document))
    source = source or current_source
    output = SystemOutput(
        source, read_output(source, language, text, links, counting=counting, progress=progress)
    )
    rebased_output = rebase_output(output, current_source)
    if rebased_output is None:
        raise InputError(f"the source that the system was given is another text than {document}")
    try:
        with transaction.atomic():
            system = document.systems.create(
                language=language,
                name=name,
                description=description,
                tokens_digest="" if rebased_output.changed else document.tokens_digest,
            )
            SystemContent.objects.create(
                system=system,
                text="".join(f"{line}\n" for line in text.lines[: len(source)]).replace("\0", ""),
                output=msgspec.json.encode(output).decode(),
            )
    except IntegrityError:
        # A concurrent request took the name while the words were being aligned.
        validate_system_name(document, language, name)
        raise
    return system


def validate_system_name(document: Document, language: str, name: str) -> str:
    """Return the normalized `name`, or raise `InputError` if it or `language` cannot be used."""
    name = validate_name(name, "a system")
    if language == document.language:
        raise InputError(f"the translation must be in another language than {document}")
    if document.systems.filter(language=language, name=name).exists():
        raise InputError(f"{document} already has a translation by {name}; choose another name")
    return name


@transaction.atomic
def delete_system(system: System) -> None:
    # The row lock waits for an evaluation that is storing outcomes, so that the cascade finds them.
    list(System.objects.select_for_update().filter(pk=system.pk).values_list("pk"))
    system.delete()
