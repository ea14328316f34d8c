"""The figures of the pipeline, from raw text to aligned, pre-marked documents."""
