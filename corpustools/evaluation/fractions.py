"""Precision, recall and F1 from counts. A fraction of nothing is undefined, not 0."""


def fraction(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def precision_recall_f1(right: float, predicted: float, gold: float, prefix: str = "") -> dict[str, float | None]:
    return {
        f"{prefix}precision": fraction(right, predicted),
        f"{prefix}recall": fraction(right, gold),
        f"{prefix}f1": fraction(2 * right, predicted + gold),
    }
