"""Predicting the French translation of English "it" and "they" (DiscoMT 2015)."""
