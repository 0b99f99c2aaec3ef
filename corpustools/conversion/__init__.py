"""Between links, corpora and other tools' files."""

__all__ = ["standoff"]
