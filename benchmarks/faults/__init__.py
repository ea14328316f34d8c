"""Faults on a real server, and the harness that the load benchmark shares."""
