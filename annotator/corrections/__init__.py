"""Correcting tokens and sentence boundaries after annotation has begun."""
