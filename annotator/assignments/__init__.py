"""Assignments and annotation progress."""
