"""Corpus analysis: counts, search, and what translation does to pronouns."""
