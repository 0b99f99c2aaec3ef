"""A result in a few lines that a data manager can read."""

from collections.abc import Iterator
from typing import Any

from .measures import MEASURES
from .results import Result
from .spans import SPAN_MEASURES

STEP_TITLES = {
    "anaphor": "Step 1: is the candidate an anaphor?",
    "antecedent": "Step 2: which span is its antecedent?",
}

_KRIPPENDORFF = ((0.8, "reliable"), (0.667, "tentative"), (-float("inf"), "unreliable"))
_LANDIS_KOCH = (
    (0.805, "almost perfect"),
    (0.605, "substantial"),
    (0.405, "moderate"),
    (0.205, "fair"),
    (0.0, "slight"),
    (-float("inf"), "poor"),
)
_NOT_CORRECTED = ("percent", "f1-exact", "f1-overlap")
_ALPHAS = ("alpha", "alpha-u")
_MOST_NAMED = 8


def parts(result: Result) -> dict[str | None, Result]:
    """The result's two steps by name, or the result itself under `None`."""
    return result.get("steps", {None: result})


def summary(result: Result) -> str:
    """What `agree` prints."""
    blocks = []
    for step, part in parts(result).items():
        lines = [
            *([STEP_TITLES[step]] if step else []),
            what_was_read(part),
            *_figure_lines(part),
            *findings(part),
        ]
        blocks.append("\n".join([*lines, *(f"Warning: {warning}" for warning in part["warnings"])]))
    return "\n\n".join([*blocks, *filter(None, [conventions(result)])]) + "\n"


def what_was_read(part: Result) -> str:
    nouns = ("text", "span") if part["measures"].keys() & SPAN_MEASURES else ("item", "judgment")
    items, judgments = _counted(part["items"], nouns[0]), _counted(part["judgments"], nouns[1])
    if "overlap" in part or nouns[0] == "text":
        line = f"{items}, {_counted(part['annotators'], 'annotator')}, {judgments}."
    else:
        line = f"{items}, {judgments}, up to {part['annotators']:,} for an item."
    lone = part["unpaired_items"]
    return line + f" Left out of observed agreement, with only one annotator: {_counted(lone, nouns[0])}." * bool(
        lone
    )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def title(name: str, figure: Result) -> str:
    if name in SPAN_MEASURES:
        return SPAN_MEASURES[name].title
    weighted = "" if name == "alpha" or figure["level"] == "nominal" else " weights"
    return f"{MEASURES[name].title} ({figure['level']}{weighted})"


def interval(figure: Result) -> str:
    if not figure["ci"]:
        return ""
    return f"95% {'bootstrap ' * ('bootstrap' in figure)}interval {figure['ci'][0]:.3f} to {figure['ci'][1]:.3f}"


def meaning(name: str, figure: Result) -> str:
    """The conventional name of the figure's range, and of its interval's ends where they differ."""
    if name in _NOT_CORRECTED:
        return "not corrected for chance"
    scale = _KRIPPENDORFF if name in _ALPHAS else _LANDIS_KOCH
    ends = figure["ci"] or [figure["value"]] * 2
    word, low, high = (next(word for least, word in scale if at >= least) for at in (figure["value"], *ends))
    return word if low == high else f"{word} (could be {low} to {high})"


def small_print(name: str, figure: Result) -> Iterator[str]:
    if "note" in figure:
        yield figure["note"]
    if name in SPAN_MEASURES and 1 < len(by_label := figure.get("by_label", {})) <= _MOST_NAMED:
        yield ", ".join(f"{label} {'undefined' if v is None else f'{v:.3f}'}" for label, v in by_label.items())
    if 1 < len(pairs := figure.get("pairs", ())) <= 10:
        yield ", ".join(
            f"{' and '.join(p['annotators'])} {p['value']:.3f}" for p in pairs if p["value"] is not None
        )
    if checked := figure.get("verified"):
        if checked["agrees"] is None:
            yield f"not verified: {checked['reason']}"
        else:
            yield (
                f"verified with {checked['peer']}"
                if checked["agrees"]
                else f"{checked['peer']} gives {checked['value']}"
            )


def shown_figures(part: Result) -> Iterator[tuple[str, Result, str]]:
    """Each measure with its figure and verdict. While the level is open, each level's figure, with no verdict."""
    for name, figure in part["measures"].items():
        if "by_level" in figure:
            yield from ((name, own, "") for own in figure["by_level"].values())
        else:
            yield name, figure, "" if figure["value"] is None else meaning(name, figure)


def _figure_lines(part: Result) -> Iterator[str]:
    width = max(len(title(name, figure)) for name, figure, _ in shown_figures(part))
    for name, figure, verdict in shown_figures(part):
        if figure["value"] is None:
            cells = [f"undefined: {figure['reason']}"]
        else:
            cells = [f"{figure['value']:.3f}", interval(figure), verdict]
        yield "  ".join(filter(None, [title(name, figure).ljust(width), *cells]))
        yield from (f"    {line}" for line in small_print(name, figure))


def findings(part: Result) -> Iterator[str]:
    """What the result says beside its measures."""
    if "boundary_disagreements" in part:
        boundary, other = _counted(part["boundary_disagreements"], "anaphor"), part["other_disagreements"]
        yield f"The antecedents differ only in their boundaries for {boundary}, and otherwise for {other:,}."
    if top := part.get("top_antecedent"):
        yield (
            f"Over {_counted(top['anaphors'], 'anaphor')}, {top['selected']:.1%} of the workers selected the "
            f"top-voted antecedent, and {top['best']:.1%} chose it as the most essential."
        )
    if (gold := part.get("gold")) and gold["items"]:
        yield f"Accuracy on {_counted(gold['items'], 'gold item')}: {gold['accuracy']:.3f}."
    overlap: dict[str, Any] = part.get("overlap", {})
    if any(own["shared"] < part["items"] for own in overlap.values()):
        if len(overlap) <= _MOST_NAMED:
            listed = ", ".join(f"{name} {own['shared']:,} of {own['items']:,}" for name, own in overlap.items())
        else:
            shared = [own["shared"] for own in overlap.values()]
            listed = f"from {min(shared):,} to {max(shared):,} an annotator (see --by annotator)"
        yield f"Overlap, in items that another annotator judged too: {listed}."


def conventions(result: Result) -> str:
    names = {name for part in parts(result).values() for name, _, verdict in shown_figures(part) if verdict}
    lines = []
    if names & set(_ALPHAS):
        lines.append("Alpha is reliable from 0.800 and tentative from 0.667 (Krippendorff).")
    if names - {*_ALPHAS, *_NOT_CORRECTED}:
        lines.append(
            "Kappa is moderate from 0.41, substantial from 0.61, almost perfect from 0.81 (Landis and Koch)."
        )
    return "\n".join(lines)
