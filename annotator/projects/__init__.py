"""Projects, their members and their schemes."""
