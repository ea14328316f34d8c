"""Texts, and their documents in each language."""
