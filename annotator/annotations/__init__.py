"""Annotations, edits and the editor."""
