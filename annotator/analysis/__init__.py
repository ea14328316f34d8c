"""Corpus analysis for leads: statistics, concordance, translation and consistency."""
