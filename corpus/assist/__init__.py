"""Assisted mode: ranking antecedents and suggesting functions, without a parser."""
