"""Benchmarks of the editor."""
