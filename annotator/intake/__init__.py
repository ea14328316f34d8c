"""Raw text on its way into a project: upload, preview, and the pipeline."""
