"""The columns of the CoNLL-2012 shared task, which coreference scorers read."""

from corpus.chains import chains
from corpus.document import Document
from corpus.formats.brackets import Bracket, build_bracket_marks, is_crossing, merge_spanned_sentences
from corpus.formats.notes import NoteCallback, format_document_label, ignore_note
from corpus.standing import remove_suggested_links

# Part of speech, parse, lemma, frameset, sense, speaker and named entity.
_UNUSED_COLUMNS = "-\t*\t-\t-\t-\t-\t*"


def write_conll2012(document: Document, note: NoteCallback = ignore_note) -> bytes:
    """Return the chains of `document` in CoNLL-2012 format. Singletons are omitted, as in the shared task."""
    brackets: list[Bracket] = []
    used_ranges: set[tuple[int, int]] = set()
    discontinuous_count = omitted_count = 0
    for chain_id, chain in enumerate(chains(remove_suggested_links(document))):
        open_ranges: list[tuple[int, int]] = []
        for mention in chain:
            # Scorers identify a mention by its start and end, so each range may occur once.
            token_range = (mention.start, mention.end)
            open_ranges = [open_range for open_range in open_ranges if open_range[1] > mention.start]
            if token_range in used_ranges or any(
                is_crossing(token_range, open_range) for open_range in open_ranges
            ):
                omitted_count += 1
                continue
            discontinuous_count += len(mention.span) > 1
            used_ranges.add(token_range)
            open_ranges.append(token_range)
            brackets.append(Bracket(*token_range, str(chain_id), str(chain_id)))

    marks = build_bracket_marks(brackets)
    sentences = merge_spanned_sentences(document.tokens, ((token_range,) for token_range in used_ranges))
    name = _replace_whitespace(f"{document.name}_{document.language}").translate(
        str.maketrans("();#", "____")
    )
    lines = [f"#begin document ({name}); part 000"]
    for start, end in sentences:
        lines += [
            f"{name}\t0\t{index - start}\t{_replace_whitespace(document.tokens.words[index])}\t"
            f"{_UNUSED_COLUMNS}\t" + ("|".join(marks[index]) if index in marks else "-")
            for index in range(start, end)
        ]
        lines.append("")
    if discontinuous_count:
        note(
            f"{format_document_label(document)}: {discontinuous_count} discontinuous "
            f"mention(s) also cover their gaps"
        )
    if omitted_count:
        note(
            f"{format_document_label(document)}: {omitted_count} mention(s) are left "
            f"out, as each has the ends of another "
            "or crosses one of its own chain"
        )
    if merged_count := len(document.tokens.sentences) - len(sentences):
        note(
            f"{format_document_label(document)}: {merged_count} sentence(s) are joined to the one before, "
            "as a mention spans both"
        )
    return "\n".join([*lines, "#end document", ""]).encode()


def _replace_whitespace(text: str) -> str:
    return "_".join(text.split()) or "_"
