"""Keeping a site running: backups, restoring, checking the data, and health."""
