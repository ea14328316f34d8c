"""Repairing the pronouns of English-French machine translation."""
