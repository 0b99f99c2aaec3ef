"""Each label against all the others, and which labels are taken for which."""

from typing import Any

import numpy as np

from ...errors import InputError
from ...judgments import Codes, Floats
from ...statistics import rounded
from ..distances import SET_LEVELS
from ..ratings import members_of, pairs_within, ratio, sums, tally
from ..study import Study

MOST_CONFUSED_LABELS = 1000


def by_label(study: Study) -> list[dict[str, Any]]:
    """Nominal alpha and kappa for "this label or not". At a level for sets, the labels are the members.

    `agreement` is how often another judgment of the item has the label, given that one has.
    """
    names, item, label, times = _entries(study)
    sizes = study.counts.sizes
    size, pairable = sizes[item], sizes[item] > 1
    if not pairable.any():
        pairable_items = pairable_judgments = np.nan
    else:
        pairable_items, pairable_judgments = (sizes > 1).sum(), sizes[sizes > 1].sum()

    def total(values: Floats) -> Floats:
        return sums(label, values, len(names))

    mismatches = ratio(times * (size - times), size - 1, 0)
    uses, share = total(times * pairable), total(times / size) / len(sizes)
    spread = uses * (pairable_judgments - uses)
    alpha = 1 - (pairable_judgments - 1) * ratio(total(mismatches), spread)
    fleiss = 1 - ratio(total(mismatches / size) / pairable_items, np.where(spread > 0, share * (1 - share), 0))
    columns = total(times), 1 - ratio(total(mismatches), uses), alpha, fleiss
    return [
        {
            "label": name,
            "judgments": int(judgments),
            "share": rounded(judgments / sizes.sum()),
            **dict(zip(("agreement", "alpha", "fleiss"), map(rounded, figures), strict=True)),
        }
        for name, judgments, *figures in zip(names, *columns, strict=True)
    ]


def _entries(study: Study) -> tuple[list[str], Codes, Codes, Floats]:
    counts, scheme = study.counts, study.judgments.scheme
    if study.level not in SET_LEVELS:
        return list(scheme.names), counts.item, counts.label, counts.times
    sets = scheme.sets
    codes = {member: code for code, member in enumerate(sorted(frozenset().union(*sets)))}
    owner, member = np.array([(at, codes[member]) for at, members in enumerate(sets) for member in members]).T
    chosen, entry = members_of(owner, counts.label)
    return list(codes), *tally(counts.item[entry], member[chosen], len(codes), counts.times[entry])


def confusion(study: Study, most: int | None = None) -> dict[str, Any]:
    """How often two judgments of one item have each two labels, for the `most` commonest labels or for all.

    With two annotators, the rows are the first's and the columns the second's. Else each pair counts both ways.
    """
    judgments, counts = study.judgments, study.counts
    if most is None and counts.categories > MOST_CONFUSED_LABELS:
        raise InputError(
            f"a confusion matrix has at most {MOST_CONFUSED_LABELS:,} labels, not {counts.categories:,}"
        )
    kept = np.sort(np.argsort(-counts.by_label(counts.times), kind="stable")[:most])
    place = np.full(counts.categories, len(kept))  # a last row and column take all other labels
    place[kept] = np.arange(len(kept))
    of_two = len(judgments.annotators) == 2
    ratings = study.attributed if of_two else counts
    label, matrix = place[ratings.label], np.zeros((len(kept) + 1, len(kept) + 1))
    for first, second in pairs_within(ratings.item):
        np.add.at(matrix, (label[first], label[second]), ratings.times[first] * ratings.times[second])
    if not of_two:
        matrix = matrix + matrix.T + np.diag(sums(label, counts.times * (counts.times - 1), len(matrix)))
    rows, columns = judgments.annotators if of_two else (None, None)
    return {
        "labels": [judgments.scheme.names[code] for code in kept],
        "rows": rows,
        "columns": columns,
        "counts": [list(map(int, row)) for row in matrix[:-1, :-1].tolist()],
    }
