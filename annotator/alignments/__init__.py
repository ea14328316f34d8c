"""Sentence and word alignments between the documents of a text."""
