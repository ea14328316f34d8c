"""How often projected labels are right, ParCorFull English to German: python -m benchmarks.projection"""

from collections import Counter

from msgspec.structs import replace

from benchmarks.assist import PreparedDocument, premark_gold, prepare_document
from benchmarks.data import parse_data_directory
from benchmarks.pipeline.parcorfull import load_documents
from benchmarks.reporting import print_metric
from corpus.alignment import Alignment
from corpus.analysis.projection import RELIABLE_FUNCTIONS, project_labels
from corpus.document import Document
from corpus.pipeline.alignment.sentences import align_sentences
from corpus.pipeline.alignment.words import align_groups

MIN_ACCURACY_PERCENT = 75


def align_documents(source: Document, target: Document) -> Alignment:
    groups = align_sentences(source.tokens, target.tokens)
    links = align_groups(source.tokens, target.tokens, [group for group in groups if group.is_matched])
    return Alignment(
        groups=groups, links=sorted(link for group_links in links for link in group_links), has_all_links=True
    )


def relabel_events(gold: Document) -> Document:
    """Return `gold` with the pronouns that stand for a clause labelled as event pronouns."""
    events = {pronoun.key for pronoun in gold.pronouns if gold.labels(pronoun).get("antetype") == "event"}
    markables = [
        replace(markable, values=markable.values | {"type": "event"}) if markable.key in events else markable
        for markable in gold.markables
    ]
    return replace(gold, markables=markables)


def report(texts: list[tuple[Document, PreparedDocument, Alignment]]) -> None:
    """The German side is our own pre-marking. Only pronouns that its gold labels can be judged."""
    projected_counts: Counter[str] = Counter()
    correct_counts: Counter[str] = Counter()
    labelled = 0
    for english, (fresh, finished, cases), alignment in texts:
        functions = {
            pronoun.id: pronoun.values["type"] for pronoun in finished.pronouns if not pronoun.origins
        }
        phrases = {case.pronoun.id: case.phrase.id for case in cases if case.phrase}
        labelled += len(functions)
        for pronoun, function, antecedent in project_labels(relabel_events(english), fresh, alignment):
            if pronoun in functions:
                projected_counts[function] += 1
                correct_counts[function] += function == functions[pronoun]
                if antecedent and function == "anaphoric":
                    projected_counts["link"] += 1
                    correct_counts["link"] += antecedent == phrases.get(pronoun)
    for kind, count in projected_counts.most_common():
        is_suggested = kind == "link" or kind in RELIABLE_FUNCTIONS
        note = f"of {count}" + ", not offered" * (not is_suggested)
        print_metric(
            f"{kind}: right, %",
            100 * correct_counts[kind] / count,
            minimum=MIN_ACCURACY_PERCENT if is_suggested else None,
            note=note,
        )
    suggested_count = sum(projected_counts[function] for function in RELIABLE_FUNCTIONS)
    print_metric("German pronouns with an offer, %", 100 * suggested_count / labelled, note=f"of {labelled}")


if __name__ == "__main__":
    data = parse_data_directory(__doc__)
    # Only the older edition labels the first and second person.
    for edition in ("parcorfull", "parcorfull-2017"):
        print(edition)
        german = {document.name: document for document in load_documents(data, "de", edition)}
        pairs = [
            (document, german[document.name])
            for document in load_documents(data, "en", edition)
            if document.name in german
        ]
        report(
            [
                (source, prepare_document(target, premark_gold(target)), align_documents(source, target))
                for source, target in pairs
            ]
        )
