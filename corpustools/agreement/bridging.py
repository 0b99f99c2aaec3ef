"""The bridging paper's plainer figure: how many workers chose the antecedent with the most votes."""

from typing import Any

import numpy as np

from ..model.address import NULL
from ..statistics import rounded
from .figures import ReliabilityData


def top_antecedent(study: ReliabilityData) -> dict[str, Any]:
    """Of all answers, the share that select their anaphor's top antecedent, and that call it the most essential.

    `[NULL]` can be the top one; whoever selects it selects nothing else, and so calls it the most essential.
    Of two with equal votes, the one that more workers selected is the top.
    """
    counts, judgments = study.counts, study.judgments
    label = np.array(judgments.scheme.names).astype(int)[counts.label]
    selected, best = counts.by_item(counts.times * (label > 0)), counts.by_item(counts.times * (label == 2))
    best = np.where([cell.upper() == NULL for cell in judgments.item_cells("antecedent")], selected, best)
    anaphor = np.empty(judgments.size, np.int64)
    anaphor[judgments.item] = judgments.groups("anaphor").codes
    order = np.lexsort((selected, selected + best, anaphor))
    top = order[np.cumsum(np.bincount(anaphor)) - 1]
    workers = np.zeros(len(top))
    np.maximum.at(workers, anaphor, counts.sizes)
    return {
        "anaphors": len(top),
        "selected": rounded(selected[top].sum() / workers.sum()),
        "best": rounded(best[top].sum() / workers.sum()),
    }
