"""A project's schemes and guidelines, as a lead edits them."""
