"""What annotators are asked about: one-anaphors by templates, noun pairs by rules, and samples of either."""

__all__ = ["noun_pairs", "one_anaphors"]
