"""How machine translation handles pronouns. docs/mt-evaluation.md gives the methods."""
