"""Secrets are shown once and stored only as digests, so a leaked database contains no credential."""

import hashlib


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
