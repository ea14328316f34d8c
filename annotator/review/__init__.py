"""Agreement, adjudication and practice."""
