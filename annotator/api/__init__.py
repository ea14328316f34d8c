"""The REST API. Its views call the same functions as the pages."""
