"""Infrastructure that all pages and commands share."""
