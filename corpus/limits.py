"""Limits on input, well above real corpora. docs/reference.md states them."""

UPLOAD_BYTES = 200 * 2**20
UNPACKED_BYTES = 1024 * 2**20
FILE_BYTES = 100 * 2**20
ARCHIVE_FILES = 50_000
DOCUMENT_TOKENS = 1_000_000
SCHEME_VALUES = 10_000
NAME_LENGTH = 150
FREE_TEXT_LENGTH = 5_000
