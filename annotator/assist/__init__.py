"""Assisted mode: what the editor is given to suggest."""
