"""From raw text to aligned, pre-marked documents."""
