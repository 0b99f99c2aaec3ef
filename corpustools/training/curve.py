"""The learning curve: the training loss and the dev figures by epoch, as SVG."""

from collections.abc import Iterator, Mapping, Sequence
from math import floor, log10
from typing import Any

from ..reports import Html, tag

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_WIDTH, _HEIGHT, _TOP = 320, 220, 36
Series = Mapping[str, Sequence[float | None]]


def learning_curve(log: Sequence[Mapping[str, Any]], best_epoch: int) -> str:
    dev = {name: [line["dev"][name] for line in log] for name in log[0]["dev"]}
    return tag(
        "svg",
        tag("rect", width="100%", height="100%", fill="#fff"),
        _panel("Training loss", {"": [line["loss"] for line in log]}, best_epoch, 60),
        _panel("Dev figures", dev, best_epoch, 460),
        xmlns="http://www.w3.org/2000/svg",
        viewBox="0 0 900 305",
        font_family="sans-serif",
        font_size=12,
    )


def _rounded_up(value: float) -> float:
    unit = 10.0 ** floor(log10(value or 1))
    return next(n * unit for n in (1, 1.5, 2, 2.5, 5, 10) if n * unit >= value)


def _panel(title: str, series: Series, best_epoch: int, left: int) -> Html:
    values = [value for listed in series.values() for value in listed if value is not None]
    low, high = min([0.0, *values]), max([0.0, *values])
    high = 1.0 if len(series) > 1 and high <= 1 else _rounded_up(high)
    epochs = len(next(iter(series.values())))

    def x(epoch: int) -> float:
        return round((epoch - 0.5) / epochs * _WIDTH, 1)

    def y(value: float) -> float:
        return round(_HEIGHT * (high - value) / (high - low), 1)

    def marks() -> Iterator[Html]:
        yield tag("text", title, y=-16, font_weight="bold", font_size=14)
        for value in (low + (high - low) * fifth / 5 for fifth in range(6)):
            yield tag("path", d=f"M0 {y(value)}h{_WIDTH}", stroke="#ddd")
            yield tag("text", f"{value:.2g}", x=-6, y=y(value) + 4, text_anchor="end")
        for epoch in range(1, epochs + 1, -(-epochs // 12)):
            yield tag("text", str(epoch), x=x(epoch), y=_HEIGHT + 16, text_anchor="middle")
        yield tag("text", "epoch (dashed: the one kept)", x=_WIDTH / 2, y=_HEIGHT + 36, text_anchor="middle")
        yield tag("path", d=f"M{x(best_epoch)} 0v{_HEIGHT}", stroke="#666", stroke_dasharray="4 3")
        for number, (name, listed) in enumerate(series.items()):
            colour = _COLOURS[number % len(_COLOURS)]
            points = [(x(epoch), y(value)) for epoch, value in enumerate(listed, 1) if value is not None]
            line = " ".join(f"{across},{down}" for across, down in points)
            yield tag("polyline", points=line, fill="none", stroke=colour, stroke_width=2)
            yield from (tag("circle", cx=across, cy=down, r=2.5, fill=colour) for across, down in points)
            yield tag("text", name, x=_WIDTH + 12, y=12 + 18 * number, fill=colour)

    return tag("g", marks(), transform=f"translate({left} {_TOP})")
