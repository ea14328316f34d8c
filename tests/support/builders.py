"""Small documents and projects for tests."""

from corpus.document import Document, Tokens
from corpus.markable import Markable
from corpus.schemes import built_in_scheme


def build_tokens(*sentences):
    """Tokens from sentences whose words are split by spaces."""
    words, starts = [], []
    for sentence in sentences:
        starts.append(len(words))
        words += sentence.split()
    return Tokens(words=words, sentence_starts=starts, paragraph_starts=[0])


def build_pronoun(number, token_index, **values):
    return Markable(
        id=f"markable_{number}",
        span=((token_index, token_index + 1),),
        values={"mention": "pronoun"} | values,
    )


def build_noun_phrase(number, *span, **values):
    return Markable(id=f"markable_{number}", span=span, values={"mention": "np"} | values)


def build_document(tokens, markables=(), *, name="story", language="en", scheme="parcor-spoken"):
    scheme = built_in_scheme(scheme, language)
    return Document(name=name, language=language, tokens=tokens, scheme=scheme, markables=list(markables))


def build_story(**options):
    """John (1), Mary (2), and three pronouns to do: they (3), He (4), she (5)."""
    tokens = build_tokens("John met Mary , and they talked .", "He asked , and she answered .")
    markables = [
        build_noun_phrase(1, (0, 1)),
        build_noun_phrase(2, (2, 3)),
        build_pronoun(3, 5),
        build_pronoun(4, 8),
        build_pronoun(5, 12),
    ]
    return build_document(tokens, markables, **options)


def run_jobs():
    """Run every waiting job, as the worker would, but inside the test's transaction."""
    from annotator.jobs.models import Job, JobState
    from annotator.jobs.services.queue import run_job

    while job := Job.objects.filter(state=JobState.WAITING).last():
        run_job.call(job.pk)
