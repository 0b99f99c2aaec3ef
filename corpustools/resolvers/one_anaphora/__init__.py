"""Detecting one-anaphors and selecting their antecedents (Khullar et al. 2020, section 5)."""
