"""Changing a scheme that is in use: the change itself, its checks, and what becomes of stored values."""
