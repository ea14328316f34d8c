"""The members of a project, and inviting new ones."""
