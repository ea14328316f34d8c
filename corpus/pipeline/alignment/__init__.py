"""Sentence alignment (`sentences`) and word alignment (`words`). docs/alignment.md gives the methods."""
