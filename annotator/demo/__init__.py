"""The demo project, built from the files in fixtures/."""
