"""Results as text for a terminal, in percent as the papers give them."""

from collections.abc import Sequence
from typing import Any

_UNDEFINED = "-"


def bridging_summary(result: dict[str, Any]) -> str:
    """What `evaluate bridging` prints."""
    intervals, tests = result["ci"], result.get("paired_test")
    rows = [["%", "all", *(["95% interval"] if intervals else []), "in text", "special"]]
    for key in result["in_text"]:
        parts = (_percent(result[part][key]) for part in ("in_text", "special"))
        rows.append([key, _percent(result[key]), *([_interval(intervals[key])] if intervals else []), *parts])
    blocks = [_aligned(rows)]
    if tests:
        rows = [["%", "predicted", "against", "difference", "95% interval", "p"]]
        for key, test in tests.items():
            values = map(_percent, (result[key], result["against"][key], test["difference"]))
            rows.append([key, *values, _interval(test["ci"]), f"{test['p']:.3g}" if test["p"] else _UNDEFINED])
        blocks.append(_aligned(rows))
    sizes = ", ".join(f"{key}: {result[key]:,}" for key in ("documents", "anaphors", "pairs") if result[key])
    cuts = f"positive from {result['threshold']} in gold, from {result['predicted_threshold']} in the predictions"
    cuts += f", from {result['against']['predicted_threshold']} in those of --against" if tests else ""
    return "\n\n".join([*blocks, f"{sizes}\n{cuts}\nsignature: {result['signature']}\n"])


def one_anaphora_summary(result: dict[str, Any]) -> str:
    """What `evaluate one-anaphora` prints."""
    steps = {"detection": result["detection"]}
    for match, figures in (("span", result), ("head", result["by_head"])):
        steps |= {f"{step} by {match}": figures[step] for step in ("selection", "pipeline") if figures}
    shares, counts = ("precision", "recall", "f1"), ("right", "predicted", "gold")
    rows = [["", *(f"{key} %" for key in shares), *counts]]
    for name, step in steps.items():
        rows.append([name, *(_percent(step[key]) for key in shares), *(f"{step[key]:,}" for key in counts)])
    return f"{_aligned(rows)}\n\nsignature: {result['signature']}\n"


def _percent(value: float | None) -> str:
    return _UNDEFINED if value is None else f"{100 * value:z.1f}"


def _interval(ends: list[float] | None) -> str:
    return " to ".join(map(_percent, ends)) if ends else _UNDEFINED


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
