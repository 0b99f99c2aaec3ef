"""From a corpus to candidates: one-anaphora by templates (`mining`), bridging noun pairs by rules (`pairing`)."""

from ..model.document import Document
from ..tables.rows import Row

__all__ = ["candidate_pairs", "word_classes"]


def candidate_pairs(document: Document, *, max_distance: int | None = None) -> list[Row]:
    """One document's rows of `pairs --specials`, with the columns `LINK_COLUMNS`."""
    from .pairing import Pairing  # late, so that `mine` starts without it

    return Pairing.checked(specials=True, max_distance=max_distance).rows(document)
