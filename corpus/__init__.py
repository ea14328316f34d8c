"""Pronoun annotation in parallel text, as a plain library. Nothing here imports Django."""
