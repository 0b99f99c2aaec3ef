"""`tag`: raw English text, or a corpus's own tokens, to tagged CoNLL-U."""

from .run import tag

__all__ = ["tag"]
