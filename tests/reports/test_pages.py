import pytest

from corpustools.reports import bar_chart, figures, heat_map, histogram, page, section, table, tag

MARKUP = '"><script>alert(1)</script>'


@pytest.mark.parametrize(
    "part",
    [
        tag("p", [MARKUP], title=MARKUP),
        section(MARKUP, MARKUP, note=MARKUP),
        figures([(MARKUP, MARKUP, MARKUP)]),
        table([MARKUP], [[MARKUP]]),
        bar_chart([(MARKUP, 1)]),
        histogram([(MARKUP, 1)], MARKUP),
        heat_map([MARKUP], [[0.5]]),
        heat_map([MARKUP] * 40, [[0.5] * 40] * 40),
    ],
    ids=range(8),
)
def test_text_stays_text(part):
    assert "&lt;script&gt;" in part
    assert "<script" not in page(MARKUP, part)


def test_bars_are_as_long_as_their_share_of_the_largest():
    chart = bar_chart([("a", 200), ("b", 50), ("c", None)])
    assert [part.split('"')[0] for part in chart.split("width:")[1:]] == ["100.0%", "25.0%", "0.0%"]
